import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// Decides what this device does about one file: from its state and an observation to effects, with no I/O and
/// no clock. The one rule is that every version that has been here ends up in the file, or in a copy for
/// a person to settle. A step
///
/// 1. places the versions that have been on disk (`Step+Placing.swift`, `Step+OwnSaves.swift`, `Step+Crossing.swift`),
/// 2. takes in the conflict copies that have come and gone (`Step+Copies.swift`), and places their versions (`Step+Linking.swift`),
/// 3. merges what the file lacks (`Step+Merging.swift`, `Step+Resuming.swift`, `Step+Renames.swift`),
/// 4. clears the copies that are done with, and tells the other devices (`Step+Records.swift`).
package struct Step {
  let seen: FileObservation
  let archive: Archive
  /// Nil for a file that is seen for the first time.
  let stored: FileState?
  var state: FileState
  /// For before the state is stored, and for after.
  var effects: (first: [Effect], last: [Effect]) = ([], [])
  /// The contents that another device is asked for, those of common ancestors first.
  var wants: [ContentHash] = []
  /// Whether a merge has been put off until its common ancestor is supplied.
  var lacksAncestor: Bool = false
  /// The contents that a merge has looked for and that are not in history, whether or not they have been supplied.
  var notInHistory: Set<ContentHash> = []
  /// The versions that are not to be merged, for now.
  var deferred: Set<Version.ID> = []
  var isIdle: Bool = true
  private var delay: Duration?
  private var built: (nodes: [Version], graph: Graph)?

  var device: Device { seen.device }

  package static func effects(from stored: FileState?, on seen: FileObservation, _ archive: Archive)
    -> [Effect]
  {
    var step = Step(
      seen: seen, archive: archive, stored: stored,
      state: stored ?? FileState(seen.disk, seenAt: seen.saves.last?.time ?? seen.now))
    if stored != nil {
      if step.needsNewTime { return [.touch] }
      step.placeVersions()
    }
    step.state.stamp = seen.stamp
    step.state.lastCopyNumber = seen.lastCopyNumber
    if step.writingDevices != seen.writingDevices {
      step.effects.first.append(.noteWritingDevices(step.writingDevices))
    }
    step.noteRename()
    step.reviewCopies()
    step.linkUnplacedVersions()
    step.mergeHeldVersions()
    if step.state.intent == nil, !seen.isBehind { step.clearCopies() }
    step.exchangeRecords()
    return step.effects.first + (step.state == stored ? [] : [.store(step.state)])
      + step.effects.last
      + (step.delay.map { [.wake(after: $0)] } ?? [])
  }

  /// The other devices' records.
  var answers: [Device: Record] { seen.records.filter { seen.peers.contains($0.key) } }

  /// Those that are known to have written in the folder. A device whose version never arrives here still shows in the name of a copy, if it has won somewhere.
  var writingDevices: Set<Device> {
    seen.writingDevices.union((seen.disk.vector ?? [:]).keys).union(
      seen.copies.compactMap(\.winner))
  }

  var toldVersions: [Version] { seen.peers.flatMap { seen.records[$0]?.nodes ?? [] } }

  mutating func graph() -> Graph {
    if let built, built.nodes == state.nodes { return built.graph }
    let graph = Graph(state.nodes + toldVersions)
    built = (state.nodes, graph)
    return graph
  }

  /// Whether that long has passed since a time. If not, a step is asked for when it has.
  mutating func hasPassed(_ duration: Duration, since time: Timestamp) -> Bool {
    guard isWithin(duration, after: time) else { return true }
    requestStep(after: duration - (seen.now - time))
    return false
  }

  func isWithin(_ duration: Duration, after time: Timestamp) -> Bool {
    // The clock can be set back.
    (.zero..<duration).contains(seen.now - time)
  }

  mutating func requestStep(after duration: Duration) {
    delay = min(delay ?? duration, duration)
  }
}
