import Docwatch
import Foundation
import TestSupport
import Testing

/// Random operations on a real folder. Replaying the events must give the real listing.
struct ReplayTests {
  @Test(arguments: [WatchBackend.automatic, .inotify, .polling])
  func convergesUnderRandomOperationsAndOverflows(backend: WatchBackend) async throws {
    var random = SeededRandom()
    let sandbox = try Sandbox()
    let hub = try WatchHub.shared()
    let options = WatchOptions(
      backend: backend, pollInterval: .milliseconds(5), settleTime: .milliseconds(3))
    let watcher = try DirectoryWatcher(directory: sandbox.path("w"), options: options)
    let changes = Recorder<FileChange>()
    watcher.observe { for change in $0.changes { changes.add(change) } }
    var replayed: [String: Int] = [:]
    var shaker = Shaker(root: sandbox.root)
    var remaining = rounds(6000)

    while remaining > 0 {
      for _ in 0...random.below(120) {
        remaining -= 1
        shaker.step(&random)
        guard random.below(100) == 0 else { continue }
        hub.loop.perform { hub.cycle(overflowing: true) }
        shaker.tally.count(.overflow)
      }
      await watcher.barrier()
      for change in changes.take() {
        if let from = change.from {
          try #require(replayed.removeValue(forKey: from) != nil, "\(change)")
        } else {
          try #require((replayed[change.path] == nil) == (change.kind == .created), "\(change)")
        }
        replayed[change.path] = change.size
      }
      let real = shaker.listing()
      let wrong = Set(real.keys).union(replayed.keys).filter { real[$0] != replayed[$0] }
      try #require(wrong.map { "\($0): \(real[$0] ?? -1), not \(replayed[$0] ?? -1)" } == [])
    }
    try shaker.tally.requireEveryKind()
  }

  @Test(arguments: ["ln -s other name", "ln other name"])
  func convergesWhenAFollowedNameBecomesAnotherFilesHardLink(linking: String) async throws {
    let sandbox = try Sandbox()
    try await sandbox.run("cd w; echo 1 > file; echo 2 > other; \(linking)")
    let watcher = try DirectoryWatcher(directory: sandbox.path("w"))
    let changes = Recorder<FileChange>()
    watcher.observe { for change in $0.changes { changes.add(change) } }
    let (file, name) = (sandbox.path("w/file"), sandbox.path("w/name"))
    // The watcher cannot look in between.
    try WatchHub.shared().loop.performAndWait { _ = (unlink(name), link(file, name)) }
    await watcher.barrier()
    try await sandbox.run("echo longer > w/name")
    await watcher.barrier()
    #expect(changes.take().last { $0.path == "file" }?.size == 7)
  }
}

/// Makes random changes in `w` and in a folder outside it. Many fail, which does no harm.
private struct Shaker {
  enum Occurrence: CaseIterable {
    case write, append, truncation, safeSave, unlink, rename, newFolder, treeRemoval
    case writeOutside, newFolderOutside, moveOut, moveIn
    case absoluteLink, relativeLink, hardLink, rootReplaced, overflow
  }

  let root: String
  let tally: Tally<Occurrence> = Tally()
  private var size: Int = 0

  init(root: String) {
    self.root = root
    mkdir(root + "/out", 0o777)
  }

  mutating func step(_ random: inout SeededRandom) {
    func path(in top: String) -> String {
      let names = (0...random.below(3)).map { _ in random.pick(["a", "b", "c", "d"]) }
      return "\(root)/\(top)/" + names.joined(separator: "/")
    }
    let (first, second, outside) = (path(in: "w"), path(in: "w"), path(in: "out"))
    size = size % 2000 + 1
    switch random.below(40) {
    case 0..<10: tally.count(.write, if: write(first, flags: O_TRUNC))
    case 10..<12: tally.count(.append, if: write(first, flags: O_APPEND))
    case 12..<14: tally.count(.writeOutside, if: write(outside, flags: O_TRUNC))
    case 14..<20: tally.count(.newFolder, if: mkdir(first, 0o777) == 0)
    case 20..<24: tally.count(.unlink, if: unlink(first) == 0)
    case 24:
      let removal: Void? = try? FileManager.default.removeItem(
        atPath: random.pick([first, outside]))
      tally.count(.treeRemoval, if: removal != nil)
    case 25..<31: tally.count(.rename, if: rename(first, second) == 0)
    case 31: tally.count(.moveOut, if: rename(first, outside) == 0)
    case 32: tally.count(.moveIn, if: rename(outside, first) == 0)
    case 33: tally.count(.absoluteLink, if: symlink(random.pick([second, outside]), first) == 0)
    case 34: tally.count(.relativeLink, if: symlink(random.pick(["a", "../b", "c/d"]), first) == 0)
    case 35: hardLink(second, as: first)
    case 36: tally.count(.truncation, if: truncate(first, off_t(size)) == 0)
    case 37: tally.count(.newFolderOutside, if: mkdir(outside, 0o777) == 0)
    case 38:
      let temporary = first + ".tmp"
      tally.count(.safeSave, if: write(temporary, flags: O_TRUNC) && rename(temporary, first) == 0)
    default: if random.below(20) == 0 { replaceRoot() }
    }
  }

  /// Returns whether it could.
  private func write(_ path: String, flags: Int32) -> Bool {
    let file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0o666)
    return file >= 0 && (try? Descriptor(owning: file).write(Data(count: size))) != nil
  }

  /// A link made outside the folder brings no event in it, which is a documented limit; so the new
  /// name is one that the watcher gets to see.
  private func hardLink(_ existing: String, as new: String) {
    guard BytePath(new).canonical().text == new, link(existing, new) == 0 else { return }
    tally.count(.hardLink)
    try? WatchHub.shared().loop.performAndWait { try? WatchHub.shared().cycle() }
  }

  private func replaceRoot() {
    try? FileManager.default.removeItem(atPath: root + "/old")
    tally.count(.rootReplaced, if: rename(root + "/w", root + "/old") == 0)
    mkdir(root + "/w", 0o777)
  }

  func listing(_ folder: String = "") -> [String: Int] {
    var sizes: [String: Int] = [:]
    for name in (try? FileManager.default.contentsOfDirectory(atPath: "\(root)/w/\(folder)")) ?? []
    {
      var (own, target) = (stat(), stat())
      lstat("\(root)/w/\(folder)\(name)", &own)
      stat("\(root)/w/\(folder)\(name)", &target)
      if own.st_mode & S_IFMT == S_IFDIR {
        sizes.merge(listing("\(folder)\(name)/"), uniquingKeysWith: +)
      }
      if target.st_mode & S_IFMT == S_IFREG { sizes[folder + name] = target.st_size }
    }
    return sizes
  }
}
