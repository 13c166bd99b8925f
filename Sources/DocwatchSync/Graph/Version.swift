import DocwatchHistory
import DocwatchSystem

/// The first seven characters of a device's id, by which Syncthing's index knows it.
package typealias Device = String

/// Syncthing's version vector. A scan sets its device's counter to the time in seconds, or to one
/// more than the replaced file had if that is higher. So a device that has lost a conflict can use
/// a counter again, and one vector can cover another without descending from it.
package typealias Vector = [Device: UInt64]

/// One version of a file.
package struct Version: Codable, Equatable, Sendable {
  /// What a version has on every device, and in a conflict copy.
  package struct ID: Codable, Hashable, Comparable, Sendable {
    /// Nil for a deletion.
    package let hash: ContentHash?
    /// The modification time.
    package let modified: Timestamp

    package init(hash: ContentHash?, modified: Timestamp) {
      (self.hash, self.modified) = (hash, modified)
    }

    package init(_ recorded: DocumentVersion) {
      self.init(hash: recorded.hash, modified: recorded.writtenAt)
    }

    /// The new version that this one makes when it is put back with its old time. Its author's counter, or else any
    /// offset, tells the two apart.
    func asRestoredBackup(counter: UInt64?) -> ID {
      ID(hash: hash, modified: modified + .nanoseconds(counter ?? 1))
    }

    /// Whether the two are one version, whose time a filesystem may have rounded.
    func isAlike(_ other: ID) -> Bool {
      guard hash == other.hash else { return false }
      return modified == other.modified
        || (modified.isCoarse || other.modified.isCoarse)
          && distance(to: other) <= Timestamp.coarsestStep
    }

    /// The time between the two.
    func distance(to other: ID) -> Duration {
      max(modified - other.modified, other.modified - modified)
    }

    package static func < (first: ID, second: ID) -> Bool {
      guard first.modified == second.modified else { return first.modified < second.modified }
      guard let left = first.hash, let right = second.hash else { return second.hash != nil }
      return left < right
    }
  }

  /// What the first release does not know of a version, and passes over in a record. A new field must be
  /// optional, or the records and states that lack it no longer decode.
  package struct Notes: Codable, Equatable, Sendable {
    /// Whether a daemon has written it by merging, so that it has no edit of its own.
    var isMerge: Bool = false
    /// Whether its author has seen that no other version came between its parent and it.
    var isOneSave: Bool = false
    /// Whether it is known to have lost a conflict on some device, or a save has crossed it.
    var hasLost: Bool = false
    /// Whether it can have lines of a conflict copy that was beside it, or of a copy or a version that no daemon has seen.
    var mayBePasted: Bool = false
    /// Whether it was replaced while its daemon was down, and is known not to have lost then. Only that daemon reads this.
    var hasNotLost: Bool?
    /// Whether it has replaced the winner of a conflict before its daemon could read that. False once a device has decided: see `Step+Crossing.swift`.
    var mayHaveCrossed: Bool?
    /// The versions that could not be merged into it whole. Their conflict copies stay.
    var keeps: [ID] = []
    /// Those of them of which it has a part.
    var partly: [ID] = []
    /// The content from which the last of those was merged.
    var base: ContentHash?
    /// The versions whose conflict a person has settled.
    var settles: [ID] = []
    /// Those of them whose copy was deleted on a device without Docwatch, where nobody saw what was pasted.
    var settledOnPhone: [ID]?
    /// Whether the folder's one device without Docwatch is known to have had it.
    var wasOnPlainDevice: Bool = false
    /// For a save that its daemon has missed: what Syncthing's log shows to have been delivered before.
    var likelyParent: ID?
    /// The devices that have made a conflict copy of it, each with that copy's counter, or with 0 if that is only likely.
    var copiedAt: Vector?
    /// For a deletion that was a rename, the new path.
    var movedTo: BytePath?

    mutating func noteCopies(_ counters: Vector) {
      copiedAt = counters.merging(copiedAt ?? [:], uniquingKeysWith: min)
    }

    mutating func noteSettledOnPhone(_ id: ID) {
      if settledOnPhone?.contains(id) != true { settledOnPhone = (settledOnPhone ?? []) + [id] }
    }
  }

  package let id: ID
  /// The device on which it was written; empty if that is not known.
  package var author: Device
  /// Nil unless a daemon has seen it in Syncthing's index.
  package var vector: Vector?
  /// What its author had before it.
  var after: ID?
  /// Whether that counts as what it was made from, whatever its vector says.
  var isExact: Bool = false
  /// The versions that were merged into it, and the nearest ancestors of any parent that has been forgotten.
  var includes: [ID] = []
  /// In a record: whether it is the last version that all devices had. Only the first release reads this.
  var isAgreed: Bool = false
  private var more: Notes?

  var notes: Notes {
    get { more ?? Notes() }
    set { more = newValue == Notes() ? nil : newValue }
  }

  package init(id: ID, author: Device, vector: Vector? = nil) {
    (self.id, self.author, self.vector) = (id, author, vector)
  }

  /// Adds what another record knows of the same version.
  mutating func complete(from other: Version) {
    if vector == nil, other.vector != nil || (other.isExact && !isExact) || author.isEmpty {
      author = other.author
    }
    // A change of mode gives a version a further vector.
    if let later = other.vector, later.covers(vector ?? [:]) { vector = later }
    if !isExact, other.isExact || after == nil { (after, isExact) = (other.after, other.isExact) }
    includes.add(other.includes)
    guard let told = other.more, told != more else { return }
    notes.isMerge = notes.isMerge || told.isMerge
    notes.isOneSave = notes.isOneSave || (told.isOneSave && after == other.after)
    notes.hasLost = notes.hasLost || told.hasLost
    notes.mayBePasted = notes.mayBePasted || told.mayBePasted
    if notes.mayHaveCrossed != false, let flag = told.mayHaveCrossed { notes.mayHaveCrossed = flag }
    notes.keeps.add(told.keeps)
    notes.partly.add(told.partly)
    notes.base = notes.base ?? told.base
    notes.settles.add(told.settles)
    for id in told.settledOnPhone ?? [] { notes.noteSettledOnPhone(id) }
    notes.wasOnPlainDevice = notes.wasOnPlainDevice || told.wasOnPlainDevice
    notes.likelyParent = notes.likelyParent ?? told.likelyParent
    if let counters = told.copiedAt { notes.noteCopies(counters) }
    notes.movedTo = notes.movedTo ?? told.movedTo
  }
}

extension Vector {
  /// Whether no counter of `other` is higher.
  package func covers(_ other: Vector) -> Bool {
    other.allSatisfy { self[$0.key] ?? 0 >= $0.value }
  }

  /// Whether saves on one device alone lead here from `earlier`.
  func follows(_ earlier: Vector, on device: Device) -> Bool {
    self[device] ?? 0 > earlier[device] ?? 0 && covers(earlier)
      && allSatisfy { $0.key == device || earlier[$0.key] == $0.value }
  }
}

extension Timestamp {
  /// The counter that a scan at this time sets.
  var counter: UInt64 { UInt64(clamping: nanoseconds / 1_000_000_000) }
}

extension UInt64 {
  /// Whether this counter is of a later event than another. A file is scanned up to five seconds after it was written.
  func isClearlyAfter(_ counter: UInt64) -> Bool { self > counter && self - counter > 5 }
}

extension Array where Element: Equatable {
  /// Appends those that are not there yet.
  mutating func add(_ others: [Element]) {
    for other in others where !contains(other) { append(other) }
  }
}
