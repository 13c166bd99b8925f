import DocwatchFormats
import DocwatchHistory
import DocwatchSystem
import Foundation

@testable import DocwatchSync

/// A device that is told what it finds, step by step. A text is written as its lines: `a b` has two.
struct Laptop {
  private static let start: Timestamp = Timestamp(nanoseconds: 1_800_000_000_000_000_001)
  private static let firstStep: Timestamp = start + .seconds(500)

  var plainDevices: [Device] = ["phone"]
  var writingDevices: Set<Device> = []
  var copies: [FileObservation.Copy] = []
  var isFetchingCopy: Bool = false
  var isFetchingRecord: Bool = false
  /// When another device's records last changed, from the time of a step with no delay.
  var lastRecord: Duration?
  /// When Syncthing has logged the last delivery.
  var lastDeliveryTime: Timestamp?
  /// A file beside the note, and the version that it holds.
  var otherFile: (path: BytePath, id: Version.ID)?
  var unwritten: UnwrittenMerge?
  /// What the last step has wanted.
  private(set) var effects: [Effect] = []
  private var state: FileState?
  private var contents: [Data] = []

  /// The lines that the last step has written, if any.
  var written: String? {
    for case .write(_, let content?, _, _) in effects {
      return String(decoding: content, as: UTF8.self).split(separator: "\n")
        .map { $0.dropFirst(2).prefix(1) }.joined(separator: " ")
    }
    return nil
  }

  /// The same in alphabetical order, for where a merge may choose the order.
  var writtenSorted: String? { written?.split(separator: " ").sorted().joined(separator: " ") }

  var writtenSource: Effect.Source? {
    for case .write(_, _, _, let source) in effects { return source }
    return nil
  }

  var published: Record? {
    for case .publish(let record) in effects { return record }
    return nil
  }

  /// After how long the last step has asked for another.
  var nextStep: Duration? {
    for case .wake(let delay) in effects { return delay }
    return nil
  }

  var graph: Graph { Graph(state?.nodes ?? []) }

  var knownCopies: [Version.ID] { state?.copies.map(\.id) ?? [] }

  var suspectedDevices: [Device]? { state?.possibleLosses.map(\.device) }

  var keepsACopy: Bool { effects.contains { if case .keepCopy = $0 { true } else { false } } }

  var removesACopy: Bool { effects.contains { if case .remove = $0 { true } else { false } } }

  /// What a scan sets at that second.
  static func counter(at second: UInt64) -> UInt64 { start.counter + second }

  static func text(_ lines: String) -> Data {
    Data(lines.split(separator: " ").map { "- \($0)-is-a-thought-written-down\n" }.joined().utf8)
  }

  /// A version that was written at that second, by its author's clock.
  mutating func version(
    _ lines: String, at second: Double, by author: Device, _ vector: Vector? = nil
  )
    -> Version
  {
    let text = Self.text(lines)
    contents.append(text)
    let id = Version.ID(hash: ContentHash(of: text), modified: Self.start + .seconds(second))
    return Version(id: id, author: author, vector: vector)
  }

  /// Syncthing has moved a version to a copy, on that device and at that counter.
  mutating func findCopy(
    of version: Version, madeBy maker: Device, at counter: UInt64, lostTo winner: Device = "laptop",
    age: Duration = .zero
  ) {
    let name = BytePath("n.sync-conflict-\(counter)-\(winner).md")
    var copy = FileObservation.Copy(name: name, id: version.id, now: Self.start)
    (copy.age, copy.isShared, copy.winner) = (age, true, winner)
    copy.entry = .init(vector: [maker: counter], modifiedBy: maker, isDeleted: false)
    copies = copies.filter { $0.name != name } + [copy]
  }

  mutating func findLastCopyDeleted(by remover: Device) {
    guard var copy = copies.popLast(), let vector = copy.entry?.vector else { return }
    copy.age = nil
    copy.entry = .init(
      vector: vector.merging([remover: 1000]) { $1 }, modifiedBy: remover, isDeleted: true)
    copies.append(copy)
  }

  mutating func step(
    at disk: Version, after delay: Duration = .zero,
    _ adjust: (inout FileObservation) -> Void = { _ in }
  ) {
    var seen = FileObservation(
      path: "n.md", device: "laptop", now: Self.firstStep + delay, disk: disk)
    (seen.copies, seen.plainDevices, seen.wasWatched) = (copies, plainDevices, true)
    (seen.writingDevices, seen.unwritten) = (writingDevices, unwritten)
    if state == nil {
      seen.saves = [.init(disk.id, time: disk.id.modified, isOnTop: false, isLocal: true)]
    }
    adjust(&seen)
    var archive = archive(of: contents, as: FileSyntax(.markdown))
    archive.file = { [otherFile, content = archive.content] _ in
      otherFile.flatMap { file in file.id.hash.flatMap(content).map { (file.path, $0) } }
    }
    archive.isFetchingCopy = { [isFetchingCopy] in isFetchingCopy }
    archive.isFetchingRecord = { [isFetchingRecord] in isFetchingRecord }
    archive.lastDeliveryTime = { [lastDeliveryTime] in lastDeliveryTime }
    archive.lastRecordTime = { [lastRecord] _ in lastRecord.map { Self.firstStep + $0 } }
    effects = Step.effects(from: state, on: seen, archive)
    for case .store(let stored) in effects { state = stored }
    for case .noteWritingDevices(let devices) in effects { writingDevices.formUnion(devices) }
    copies.removeAll { $0.age == nil }
  }
}
