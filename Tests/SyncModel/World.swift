import DocwatchSync
import DocwatchSystem
import Foundation
import TestSupport

/// A household of devices that share one note. Whatever Syncthing or a daemon could do next is a `Move`, and a
/// seed chooses among those, so things arrive in any order and after any time.
package final class World {
  package enum Occurrence: Hashable, Sendable {
    case quirk(SyncthingModel.Quirk)
    case plainDevice, hub, skewedClock, pause, kill, killDuringEffects
    case merge, inferredMerge, overlap, newTime, backdating
    case edit(People.Edit)
  }

  private enum Move {
    case hear(Int, from: Int)
    case pull(Int, String)
    case scan(Int, String)
    case record(Int)
    case step(Int)
    case act(Int)
  }

  package static let document: String = "note.md"

  var random: SeededRandom
  let folders: [SyncthingModel]
  /// Nil for a device without Docwatch.
  let daemons: [DaemonModel?]
  /// The devices at which people sit: all but a hub.
  let editors: [Int]
  /// Whether the note's first lines have the phrases of those that people add. If not, two edits have them in common
  /// and look related.
  let isWordedAlike: Bool
  var paused: Set<Int> = []
  package private(set) var occurrences: Set<Occurrence> = []
  /// All that has happened, if that is asked for.
  package private(set) var trace: [String]?
  private let hub: Int?
  private let skews: [Duration]
  private var time: Timestamp = Timestamp(nanoseconds: 1_800_000_000_000_000_000)

  init(seed: UInt64, isTraced: Bool) {
    var random = SeededRandom(seed: seed)
    let release = random.pick(SyncthingModel.Release.allCases)
    let (withDocwatch, plain) = random.pick([(1, 1), (2, 0), (3, 0), (2, 1), (2, 1), (1, 2)])
    let hasHub = random.below(3) == 0
    let names =
      ["laptop", "desktop", "work"].prefix(withDocwatch) + ["phone", "tablet"].prefix(plain)
      + (hasHub ? ["server"] : [])
    let folders = names.map { SyncthingModel($0, release: release) }
    let isSkewed = random.below(3) == 0
    skews = folders.map { _ in
      isSkewed ? .milliseconds(random.pick([0, 700, -4000, 90000])) : .zero
    }
    let maxConflicts = random.pick(Array(repeating: 10, count: 15) + [2, 2, 2, 2, 0])
    for (index, folder) in folders.enumerated() {
      folder.isCoarse = index >= withDocwatch && random.below(2) == 0
      folder.maxConflicts = maxConflicts
    }
    // Those that have written other files. Any other device is unknown until it edits the note.
    var past = SeededRandom(seed: ~seed)
    let writingDevices = Set(names.prefix(withDocwatch + plain).filter { _ in past.below(4) > 0 })
    isWordedAlike = past.below(2) == 0
    daemons = folders.enumerated().map { index, folder in
      let peers = names.prefix(withDocwatch).filter { $0 != folder.id }
      return index < withDocwatch
        ? DaemonModel(folder, peers: peers, writingDevices: writingDevices) : nil
    }
    (self.folders, self.random) = (folders, random)
    editors = Array(0..<withDocwatch + plain)
    hub = hasHub ? editors.count : nil
    trace =
      isTraced
      ? [
        "release \(release), at most \(maxConflicts) copies: \(zip(names, skews).map { "\($0) \($1)" })"
      ] : nil
    for folder in folders { folder.onQuirk = { [unowned self] in note(.quirk($0)) } }
    if plain > 0 { note(.plainDevice) }
    if hasHub { note(.hub) }
    if Set(skews).count > 1 { note(.skewedClock) }
    pass(.zero)
  }

  /// All that the histories of the devices with Docwatch have had.
  var seenContents: [Data] { daemons.compactMap { $0 }.flatMap(\.contents.values) }

  func note(_ occurrence: Occurrence) {
    occurrences.insert(occurrence)
    log("\(occurrence)")
  }

  func log(_ line: @autoclosure () -> String) {
    trace?.append("\(time.nanoseconds / 1_000_000 % 10_000_000) \(line())")
  }

  func pass(_ duration: Duration) {
    time = time + duration
    for (folder, skew) in zip(folders, skews) { folder.now = time + skew }
  }

  /// Makes one move, and returns false if there is none.
  func move() -> Bool {
    pass(.microseconds(1 + random.below(20000)))
    let moves = folders.indices.flatMap(moves)
    if moves.isEmpty { return false }
    make(random.pick(moves))
    return true
  }

  /// Moves and lets time pass until nothing is left to do. Returns false if that does not end.
  func settle() -> Bool {
    for _ in 0..<5000 where !move() {
      let waits = zip(daemons, folders).compactMap { daemon, folder in
        daemon?.wakeAt.map { $0 - folder.now }
      }
      guard let wait = waits.min() else { return true }
      pass(wait)
    }
    return false
  }

  private func neighbours(of index: Int) -> [Int] {
    if paused.contains(index) { return [] }
    return folders.indices.filter {
      $0 != index && !paused.contains($0) && (hub == nil || hub == $0 || hub == index)
    }
  }

  private func moves(of index: Int) -> [Move] {
    let (folder, others) = (folders[index], neighbours(of: index))
    var moves = others.filter { folder.lacksNews(of: folders[$0]) }.map {
      Move.hear(index, from: $0)
    }
    let sources = others.map { folders[$0] }
    for name in folder.needed.keys.sorted() where folder.canPull(name, from: sources) {
      moves.append(.pull(index, name))
    }
    moves += folder.unscanned.sorted().map { Move.scan(index, $0) }
    guard let daemon = daemons[index], daemon.isRunning else { return moves }
    if !daemon.effects.isEmpty { return moves + repeatElement(.act(index), count: 8) }
    if daemon.isDue || daemon.wakeAt ?? .distantFuture <= folder.now {
      moves += [.record(index), .step(index), .step(index), .step(index)]
    }
    return moves
  }

  private func make(_ move: Move) {
    switch move {
    case .scan(let index, let name) where daemons[index]?.isRunning == true,
      .pull(let index, let name) where daemons[index]?.isRunning == true:
      // The watcher takes milliseconds to see a save, and Syncthing seconds. A delivery it can miss.
      if folders[index].unscanned.contains(name) { daemons[index]?.record() }
    default: break
    }
    switch move {
    case .hear(let index, let other):
      let wasBehind = folders[index].needed[Self.document] != nil
      folders[index].hear(from: folders[other])
      // The daemon asks again for as long as Syncthing is behind.
      if wasBehind { daemons[index]?.isDue = true }
    case .pull(let index, let name):
      folders[index].pull(name, from: neighbours(of: index).map { folders[$0] })
      daemons[index]?.isDue = true
      log("\(folders[index].id) pulls \(describe(name, at: index))")
    case .scan(let index, let name):
      folders[index].scan(name)
      log("\(folders[index].id) scans \(describe(name, at: index))")
    case .record(let index): daemons[index]?.record()
    case .step(let index):
      let plain = hub.map { [$0] } ?? folders.indices.filter { daemons[$0] == nil }
      let holders = neighbours(of: index).filter {
        folders[$0].index[Self.document] == folders[index].index[Self.document]
      }
      let direct = hub.map { [$0] } ?? folders.indices.filter { $0 != index && daemons[$0] != nil }
      daemons[index]?.step(
        plainDevices: plain.map { folders[$0].id },
        connected: neighbours(of: index).map { folders[$0].id },
        isSent: direct.allSatisfy(holders.contains))
      log("\(folders[index].id) steps at \(describe(Self.document, at: index))")
    case .act(let index):
      switch daemons[index]?.act() {
      case .write(_, _, _, let source):
        note(source.isInferred ? .inferredMerge : .merge)
        log("\(folders[index].id) wrote \(describe(Self.document, at: index))")
      case .keepCopy(let conflict), .describe(_, let conflict):
        occurrences.insert(.overlap)
        log(
          "\(folders[index].id) keeps @\(conflict.loser.id.modified.nanoseconds / 1_000_000 % 10_000_000)"
        )
      case .touch:
        note(.newTime)
        log("\(folders[index].id) touches")
      case .setTime: note(.backdating)
      case .remove(let copy): log("\(folders[index].id) removes \(copy)")
      case .publish(let record):
        log(
          "\(folders[index].id) tells "
            + (record.map { "idle \($0.isIdle), \($0.nodes.count) versions" } ?? "nothing"))
      default: break
      }
    }
  }

  func describe(_ name: String, at index: Int) -> String {
    let (file, entry) = (folders[index].disk[name], folders[index].index[name])
    let counters = (entry?.vector ?? [:]).map { "\($0.prefix(1)):\($1 % 10000)" }.sorted()
    let lines = People.marks(in: file?.content.data).joined(separator: " ")
    let time = file.map { "@\($0.modified.nanoseconds / 1_000_000 % 10_000_000)" } ?? "gone"
    return "\(name) [\(lines)] \(time) {\(counters.joined(separator: " "))}"
  }
}
