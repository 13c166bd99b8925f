import Docwatch
import Foundation
import TestSupport
import Testing

/// Random scripts, then random later edits, then `undo`. The tree must be the one with only the later edits, but for
/// files that the undo has named.
struct RandomUndoTests {
  private enum Occurrence: CaseIterable {
    case edit, creation, deletion, rename, renameWithEdit, swap, backup
    case laterEditOfEditedFile, laterEditOfRenamedFile, laterRename, laterDeletion, laterCreation
    case cleanUndo, reportedOverlap, reportedCreatedFile
  }

  /// A file whose lines know which they are, wherever they have gone.
  private struct File: Equatable {
    var path: String
    var lines: [(id: Int, text: String)]

    var text: String { lines.map { $0.text + "\n" }.joined() }

    static func == (left: File, right: File) -> Bool {
      left.path == right.path && left.text == right.text
    }
  }

  /// Files by a number that stays with them.
  private typealias Tree = [Int: File]

  private final class Round {
    var random: SeededRandom
    var count: Int = 0
    /// The lines that have been edited, and their neighbours.
    var touched: Set<Int> = []
    /// Lines that edits go to more often, so that enough of them overlap.
    var attracting: Set<Int> = []

    init(seed: UInt64) {
      random = SeededRandom(seed: seed)
    }

    func next() -> Int {
      count += 1
      return count
    }

    func line() -> (id: Int, text: String) {
      (next(), "w\(random.below(1 << 30)) w\(random.below(1 << 30))")
    }
    func path() -> String { random.pick(["", "a/", "a/b/", "c/"]) + "f\(next()).txt" }
    func file() -> File { File(path: path(), lines: (0..<14).map { _ in line() }) }

    /// A command that writes the file, in place or as editors do.
    func save(_ file: File) -> String {
      let target = random.pick([file.path, "\(file.path).new"])
      return "mkdir -p $(dirname \(target)); printf '\(file.text)' > \(target)"
        + (target == file.path ? "\n" : "; mv \(target) \(file.path)\n")
    }

    func move(_ file: inout File) -> String {
      let old = file.path
      file.path = path()
      return "mkdir -p $(dirname \(file.path)); mv \(old) \(file.path)\n"
    }

    /// Changes, adds or deletes one line of `file`, and does the same to `twin` where that has the line.
    func edit(_ file: inout File, twin: inout File?) {
      let near = random.below(3) == 0 ? file.lines.firstIndex { attracting.contains($0.id) } : nil
      let (index, new, kind) = (near ?? random.below(file.lines.count), line(), random.below(3))
      let id = file.lines[index].id
      touched.formUnion(file.lines[max(index - 1, 0)...].prefix(3).map(\.id) + [new.id])
      func apply(to file: inout File) {
        guard let index = file.lines.firstIndex(where: { $0.id == id }) else { return }
        file.lines.replaceSubrange(
          index...index, with: [[(id, new.text)], [file.lines[index], new], []][kind])
      }
      apply(to: &file)
      twin = twin.map { twin in
        var twin = twin
        apply(to: &twin)
        return twin
      }
    }
  }

  private let tally: Tally<Occurrence> = Tally()

  @Test(arguments: [false, true])
  func anUndoLeavesOnlyTheLaterEdits(withDaemon: Bool) async throws {
    var random = SeededRandom()
    for _ in 0..<rounds(6) { try await play(Round(seed: random.next()), withDaemon: withDaemon) }
    try tally.requireEveryKind()
  }

  private func play(_ round: Round, withDaemon: Bool) async throws {
    let sandbox = try Sandbox()
    let start = Tree(uniqueKeysWithValues: (0..<24).map { _ in (round.next(), round.file()) })
    let daemon = try await sandbox.register(
      start.keys.sorted().compactMap { start[$0] }.map(round.save).joined(), withDaemon: withDaemon)
    var (actual, wanted) = (start, start)
    try sandbox.write(script(changing: &actual, round), to: "script")
    let (afterRun, touchedByRun) = (actual, round.touched)
    round.touched = []
    round.attracting = Set(
      actual.values.flatMap(\.lines).filter { line in
        !start.values.contains { $0.lines.contains { $0 == line } }
      }.map(\.id))
    let later = laterEdits(to: &actual, and: &wanted, start: start, round)
    let undo = try await sandbox.attemptInFolder(
      "docwatch run -- sh -e ../script 2> /dev/null\n\(later)docwatch undo --json")

    struct Step: Decodable {
      let path: String
      let reason: String?
    }
    let steps = try undo.output.split(separator: "\n").map {
      try JSONDecoder().decode(Step.self, from: Data($0.utf8))
    }
    let named = Set(steps.filter { $0.reason != nil }.map(\.path))
    try #require(undo.status == (named.isEmpty ? 0 : 1), "\(undo)")
    var unexplained = Set(
      try await sandbox.inFolder("find -type f -printf '%P\\n'").split(separator: "\n").map(
        String.init))
    for id in Set(actual.keys).union(wanted.keys).sorted() {
      let isNamed = actual[id].map { named.contains($0.path) } ?? false
      // Only a file that was changed after the run has a reason to be left.
      if actual[id] == afterRun[id] { #expect(!isNamed, "\(undo)") }
      if isNamed, let then = start[id], let left = afterRun[id] {
        let lines = Set((then.lines + left.lines).map(\.id))
        #expect(
          !lines.intersection(touchedByRun).isDisjoint(with: round.touched),
          "No edits are near: \(undo)")
      }
      guard let file = wanted[id] ?? (isNamed ? actual[id] : nil) else { continue }
      let found = try #require(sandbox.read("w/" + file.path), "\(file.path) is missing: \(undo)")
      unexplained.remove(file.path)
      tally.count(start[id] == nil ? .reportedCreatedFile : .reportedOverlap, if: isNamed)
      tally.count(
        .cleanUndo, if: !isNamed && actual[id] != afterRun[id] && afterRun[id] != start[id])
      // Named or not, it has each later line once. One that was added after a line of the run's has no fixed
      // place in the tree without the run.
      let added = Set(actual[id]?.lines.map(\.text) ?? []).subtracting(
        afterRun[id]?.lines.map(\.text) ?? [])
      let lines = found.split(separator: "\n").map(String.init)
      #expect(added.isSubset(of: lines) && Set(lines).count == lines.count, "\(file.path): \(undo)")
      if !isNamed {
        #expect(
          lines.filter { !added.contains($0) || file.text.contains($0) } == file.lines.map(\.text),
          "\(file.path): \(undo)")
      }
    }
    #expect(unexplained == [], "\(undo)")
    withExtendedLifetime(daemon) {}
  }

  private func script(changing tree: inout Tree, _ round: Round) -> String {
    let start = tree
    let pair = tree.keys.sorted().prefix(2)
    let paths = pair.compactMap { tree[$0]?.path }
    var script = "mv \(paths[0]) swap; mv \(paths[1]) \(paths[0]); mv swap \(paths[1])\n"
    for (id, path) in zip(pair, paths.reversed()) { tree[id]?.path = path }
    tally.count(.swap)
    // After a swap or a backup, only the contents tell which file is which. So the script leaves those alone.
    var settled = Set(pair)
    for _ in 0..<24 {
      let id = round.random.pick(tree.keys.sorted().filter { !settled.contains($0) })
      guard var file = tree[id] else { continue }
      let kind = round.random.pick([
        Occurrence.edit, .edit, .edit, .creation, .deletion, .rename, .renameWithEdit, .backup,
      ])
      // If the script has renamed the file already, nothing tells it from its backup.
      if kind == .backup, file.path != start[id]?.path { continue }
      if kind == .creation {
        let new = round.file()
        tree[round.next()] = new
        script += round.save(new)
      }
      if [.rename, .renameWithEdit].contains(kind) { script += round.move(&file) }
      if kind == .backup {
        var backup = file
        script += round.move(&backup)
        let number = round.next()
        tree[number] = backup
        settled.formUnion([id, number])
      }
      if [.edit, .renameWithEdit, .backup].contains(kind) {
        var none: File?
        round.edit(&file, twin: &none)
        script += round.save(file)
      }
      if kind == .deletion { script += "rm \(file.path)\n" }
      tree[id] = kind == .deletion ? nil : file
      tally.count(kind)
    }
    return script
  }

  /// Makes each edit in the tree as the run left it, and in the one that had no run.
  private func laterEdits(
    to actual: inout Tree, and wanted: inout Tree, start: Tree, _ round: Round
  ) -> String {
    var script = ""
    let afterRun = actual
    for _ in 0..<24 {
      let id = round.random.pick(actual.keys.sorted())
      guard var file = actual[id] else { continue }
      switch round.random.below(9) {
      case 0:
        script += round.move(&file)
        wanted[id]?.path = file.path
        tally.count(.laterRename)
      case 1:
        script += "rm \(file.path)\n"
        (actual[id], wanted[id]) = (nil, nil)
        tally.count(.laterDeletion)
        continue
      case 2:
        let (number, new) = (round.next(), round.file())
        (actual[number], wanted[number]) = (new, new)
        script += round.save(new)
        tally.count(.laterCreation)
      default:
        round.edit(&file, twin: &wanted[id])
        script += round.save(file)
        guard let then = start[id], let left = afterRun[id] else { break }
        tally.count(.laterEditOfEditedFile, if: then.text != left.text)
        tally.count(.laterEditOfRenamedFile, if: then.path != left.path)
      }
      actual[id] = file
    }
    return script
  }
}
