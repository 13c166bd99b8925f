import DocwatchSystem
import Foundation

/// Edits the note on the world's devices, and keeps the account by which the result is judged. Each line has a
/// mark of its own, such as `M7`.
package struct People {
  package enum Edit: CaseIterable, Sendable {
    case append, insert, change, deleteLine, changeSharedLine, putBack, deleteFile
    case rejectCopy, pasteCopy, resolveCommand, saveInApp
  }

  private let world: World
  private var count: Int = 0
  /// The marks that somebody has deleted or replaced.
  private(set) var deleted: Set<String> = []
  /// The marks that somebody has seen in a copy, and has left out.
  private var rejected: Set<String> = []
  /// For each mark that somebody has pasted from a copy which they then deleted, the contents that there were
  /// before. From then on it is their edit, and only a later content shows it to a daemon.
  private var pasted: [String: Set<Data>] = [:]
  private var own: [Int: Set<String>] = [:]
  private var backups: [Int: SyncthingModel.File] = [:]

  init(in world: World) {
    self.world = world
    write(
      (0..<4).map {
        world.isWordedAlike ? Self.line("B\($0)") : "- number B\($0) among the original lines"
      }, at: 0
    )
  }

  static func marks(in content: Data?) -> [String] { lines(in: content).map(mark) }

  /// The edits that a device with Docwatch has seen, and that nobody has taken back.
  var marksToKeep: Set<String> {
    let seen = world.seenContents.flatMap { content in
      Self.marks(in: content).filter { pasted[$0]?.contains(content) != true }
    }
    return Set(seen).subtracting(deleted).subtracting(rejected)
  }

  private static func line(_ mark: String) -> String { "- thought \(mark) written down" }

  private static func mark(of line: String) -> String {
    String(line.split(separator: " ").dropFirst(2).first ?? "")
  }

  private static func lines(in content: Data?) -> [String] {
    (content ?? Data()).split(separator: UInt8(ascii: "\n")).map {
      String(decoding: $0, as: UTF8.self)
    }
  }

  /// With `isPolite`, nobody touches another's line, so that no two edits overlap.
  mutating func edit(isPolite: Bool) {
    let device = world.random.pick(world.editors)
    let folder = world.folders[device]
    let before = Self.lines(in: folder.disk[World.document]?.content.data)
    var lines = before
    count += 1
    let new = Self.line("M\(count)\(folder.id)")
    let mine = lines.indices.filter { own[device, default: []].contains(Self.mark(of: lines[$0])) }
    var kind = Edit.append
    let roll = world.random.below(100)
    switch isPolite && roll >= 55 ? 99 : roll {
    case 0..<25 where !lines.isEmpty:
      kind = .insert
      lines.insert(new, at: world.random.below(lines.count))
    case 25..<40 where !mine.isEmpty:
      kind = .change
      lines[world.random.pick(mine)] = new
    case 40..<55 where !mine.isEmpty:
      kind = .deleteLine
      lines.remove(at: world.random.pick(mine))
    case 55..<60 where !lines.isEmpty:
      kind = .deleteLine
      lines.remove(at: world.random.below(lines.count))
    case 60..<65 where !lines.isEmpty:
      kind = .changeSharedLine
      lines[0] = new
    case 65..<68 where backups[device] != nil && !lines.isEmpty:
      return putBack(at: device, over: before)
    case 68 where !lines.isEmpty:
      deleted.formUnion(before.map(Self.mark))
      folder.write(nil, to: World.document)
      return finish(.deleteFile, at: device)
    default: lines.append(new)
    }
    backups[device] = folder.disk[World.document]
    own[device, default: []].insert(Self.mark(of: new))
    deleted.formUnion(Set(before).subtracting(lines).map(Self.mark))
    write(lines, at: device)
    finish(kind, at: device)
  }

  /// Somebody who has a conflict copy before them settles it: they leave the file as it is, or paste in what it
  /// lacks.
  mutating func resolve() {
    let device = world.random.pick(world.editors)
    let folder = world.folders[device]
    guard !folder.copies.isEmpty, let file = folder.disk[World.document] else { return }
    // A watcher sees a file sooner than a person has read it.
    if let daemon = world.daemons[device], daemon.isRunning { daemon.record() }
    let copy = world.random.pick(folder.copies)
    let lines = Self.lines(in: file.content.data)
    let missing = Self.lines(in: folder.disk[copy]?.content.data).filter { !lines.contains($0) }
    let pastes = world.random.below(2) == 0 && !missing.isEmpty
    if pastes {
      let contents = Set(
        world.seenContents + world.folders.flatMap { $0.disk.values.compactMap(\.content.data) })
      for line in missing where world.daemons[device] == nil {
        pasted[Self.mark(of: line)] = contents
      }
      write(missing + lines, at: device)
    } else {
      rejected.formUnion(missing.map(Self.mark))
    }
    if let daemon = world.daemons[device], world.random.below(2) == 0 {
      daemon.resolve(copy)
      world.note(.edit(.resolveCommand))
    } else {
      folder.write(nil, to: copy)
    }
    world.log("\(folder.id) settles \(copy)")
    finish(pastes ? .pasteCopy : .rejectCopy, at: device)
  }

  /// As `cp -p` does.
  private mutating func putBack(at device: Int, over lines: [String]) {
    guard let backup = backups[device] else { return }
    deleted.formUnion(Set(lines.map(Self.mark)).subtracting(Self.marks(in: backup.content.data)))
    world.folders[device].write(backup.content, to: World.document, modified: backup.modified)
    finish(.putBack, at: device)
  }

  private func write(_ lines: [String], at device: Int) {
    let content = Data(lines.map { $0 + "\n" }.joined().utf8)
    if let daemon = world.daemons[device], world.random.below(3) == 0 {
      daemon.save(content)
      world.note(.edit(.saveInApp))
    } else {
      world.folders[device].write(.text(content), to: World.document)
    }
  }

  private func finish(_ kind: Edit, at device: Int) {
    world.daemons[device]?.isDue = true
    world.note(.edit(kind))
    world.log("\(world.folders[device].id) EDITS \(world.describe(World.document, at: device))")
  }
}
