import DocwatchSync
import DocwatchSystem
import Foundation

/// One device's Syncthing and its folder, with the quirks that matter to a merge. `ModelCheckTests` runs the
/// same scenarios on this and on the real one.
package final class SyncthingModel {
  package enum Release: CaseIterable, Sendable {
    case one, two
  }

  package enum Content: Equatable {
    case text(Data)
    case record(Record)

    package var data: Data? { if case .text(let data) = self { data } else { nil } }
  }

  package struct File: Equatable {
    package let content: Content
    package var modified: Timestamp
    /// When it was put here, by this device's clock.
    var changed: Timestamp
  }

  package struct Entry: Equatable {
    /// Nil for a deletion.
    package let content: Content?
    package let modified: Timestamp
    package let modifiedBy: Device
    package let vector: Vector
    /// What it replaced, which release 2 tells the others.
    let previous: Content?
  }

  /// What has happened to a device, for a test to count.
  package enum Quirk: CaseIterable, Sendable {
    case copyMade, counterUsedTwice, copyOverwritten, copyDropped, copyPastLimit, copyTimeRounded
    case editLostToDeletion, copySpared, timeSetLate
  }

  package let id: Device
  let release: Release
  /// Whether its filesystem has whole seconds only.
  var isCoarse: Bool = false
  var maxConflicts: Int = 10
  var onQuirk: (Quirk) -> Void = { _ in }
  package var now: Timestamp = Timestamp(nanoseconds: 0)
  package private(set) var disk: [String: File] = [:]
  package private(set) var index: [String: Entry] = [:]
  /// Rises with each change of the index.
  private(set) var sequence: Int = 0
  /// The other devices' indexes, as far as they have announced them.
  private var remote: [(device: Device, sequence: Int, index: [String: Entry])] = []
  private var usedCounters: [String: Set<UInt64>] = [:]
  /// The names whose entry is to be replaced.
  private(set) var needed: [String: Entry] = [:]
  /// The names that have changed on disk since they were scanned.
  private(set) var unscanned: Set<String> = []

  /// When each conflict copy was made here, as its log would tell.
  private(set) var copyTimes: [Timestamp] = []
  /// When the note was last delivered.
  private(set) var lastDeliveryTime: Timestamp?

  package init(_ id: Device, release: Release) {
    (self.id, self.release) = (id, release)
  }

  package static func isCopy(_ name: String) -> Bool { name.hasPrefix("sync-conflict") }

  var copies: [String] { disk.keys.filter(Self.isCopy).sorted() }

  /// A program writes a file, or with nil deletes it.
  package func write(_ content: Content?, to name: String, modified: Timestamp? = nil) {
    disk[name] = content.map { File(content: $0, modified: rounded(modified ?? now), changed: now) }
    unscanned.insert(name)
  }

  package func scan(_ name: String) {
    unscanned.remove(name)
    let (file, old) = (disk[name], index[name])
    if file?.content == old?.content, file == nil || file?.modified == old?.modified { return }
    var vector = old?.vector ?? [:]
    let counter = max(vector[id, default: 0] + 1, UInt64(now.nanoseconds / 1_000_000_000))
    vector[id] = counter
    if !usedCounters[name, default: []].insert(counter).inserted { onQuirk(.counterUsedTwice) }
    enter(
      Entry(
        content: file?.content, modified: file?.modified ?? now, modifiedBy: id, vector: vector,
        previous: old?.content), for: name)
  }

  func lacksNews(of other: SyncthingModel) -> Bool {
    remote.first { $0.device == other.id }?.sequence ?? 0 != other.sequence
  }

  /// Whether another device has last announced the version that is in the index here.
  func knows(_ device: Device, toHave name: String) -> Bool {
    needed[name] == nil && remote.first { $0.device == device }?.index[name] == index[name]
  }

  package func hear(from other: SyncthingModel) {
    let old = remote.first { $0.device == other.id }?.index
    remote.removeAll { $0.device == other.id }
    remote.append((other.id, other.sequence, other.index))
    for (name, entry) in other.index where old?[name] != entry { review(name) }
  }

  /// Whether one of these devices can send what is needed.
  func canPull(_ name: String, from sources: [SyncthingModel]) -> Bool {
    guard let wanted = needed[name] else { return false }
    return wanted.content == nil || wanted.content == index[name]?.content
      || sources.contains { $0.disk[name]?.content == wanted.content }
  }

  package func pull(_ name: String, from sources: [SyncthingModel]) {
    guard let wanted = needed[name], canPull(name, from: sources) else { return }
    // It never replaces what it has not scanned.
    if unscanned.contains(name) { return scan(name) }
    if let old = index[name], let file = disk[name], old.content != wanted.content,
      !wanted.vector.covers(old.vector)
    {
      if release == .two, wanted.content != nil, wanted.previous == old.content {
        onQuirk(.copySpared)
      } else {
        if wanted.content == nil { onQuirk(.editLostToDeletion) }
        setAside(file, of: name, for: wanted)
      }
    }
    disk[name] = wanted.content.map { File(content: $0, modified: wanted.modified, changed: now) }
    if name == World.document { lastDeliveryTime = now }
    enter(wanted, for: name)
  }

  /// The copy is named after the second and the winner, so two losers can get one name.
  private func setAside(_ file: File, of name: String, for winner: Entry) {
    if Self.isCopy(name) { return onQuirk(.copyDropped) }
    // Copies of Docwatch's own files never matter.
    guard name == World.document else { return }
    guard maxConflicts > 0 else { return onQuirk(.copyPastLimit) }
    let copy = "sync-conflict-\(now.nanoseconds / 1_000_000_000)-\(winner.modifiedBy)"
    copyTimes.append(now)
    onQuirk(disk[copy] == nil ? .copyMade : .copyOverwritten)
    if rounded(file.modified) != file.modified { onQuirk(.copyTimeRounded) }
    write(file.content, to: copy, modified: file.modified)
    for oldest in copies.dropLast(maxConflicts) {
      onQuirk(.copyPastLimit)
      write(nil, to: oldest)
    }
    scan(copy)
  }

  private func enter(_ entry: Entry, for name: String) {
    index[name] = entry
    sequence += 1
    review(name)
  }

  private func review(_ name: String) {
    let all = ([index[name]] + remote.map { $0.index[name] }).compactMap { $0 }
    let latest = all.filter { entry in
      !all.contains { $0.vector != entry.vector && $0.vector.covers(entry.vector) }
    }
    let winner = latest.max { loses($0, to: $1) }
    needed[name] = winner?.vector == index[name]?.vector ? nil : winner
  }

  private func loses(_ first: Entry, to second: Entry) -> Bool {
    if release == .one, (first.content == nil) != (second.content == nil) {
      return first.content == nil
    }
    guard first.modified == second.modified else { return first.modified < second.modified }
    let device = Set(first.vector.keys).union(second.vector.keys).sorted().first {
      first.vector[$0] != second.vector[$0]
    }
    return device.map { first.vector[$0] ?? 0 < second.vector[$0] ?? 0 } ?? false
  }

  private func rounded(_ time: Timestamp) -> Timestamp {
    isCoarse ? Timestamp(nanoseconds: time.nanoseconds / 1_000_000_000 * 1_000_000_000) : time
  }
}
