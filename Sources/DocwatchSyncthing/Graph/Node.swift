import DocwatchHistory
import DocwatchSystem

/// The first seven characters of a device's id, by which Syncthing's index knows it.
typealias Device = String

/// Syncthing's version vector. A scan sets its device's counter to the time in seconds, or to one
/// more than the replaced file had if that is higher. So a device that has lost a conflict can use
/// a counter again, and one vector can cover another without descending from it.
typealias Vector = [Device: UInt64]

/// One version of a file.
struct Node: Codable, Equatable {
  /// What a version has on every device, and in a conflict copy.
  struct ID: Codable, Hashable, Comparable {
    /// Nil for a deletion.
    let hash: ContentHash?
    /// The modification time.
    let modified: Timestamp

    static func < (first: ID, second: ID) -> Bool {
      guard first.modified == second.modified else { return first.modified < second.modified }
      return first.hash?.description ?? "" < second.hash?.description ?? ""
    }
  }

  let id: ID
  /// The device on which it was written.
  let author: Device
  /// Nil unless a daemon has seen it in Syncthing's index.
  var vector: Vector?
  /// What its author's history has before it.
  var after: ID?
  /// Whether nothing can have come between, as after a save by Docwatch.
  var isExact: Bool = false
  /// The versions that were merged into it.
  var includes: [ID] = []
  /// Whether all devices have had it, so that its ancestors are forgotten.
  var isAgreed: Bool = false

  /// An author's versions from one delivery to the next are a run. They have this in common.
  var run: Vector? { vector?.without(author) }
  var counter: UInt64? { vector?[author] }

  /// Adds what another record knows of the same version.
  mutating func complete(from other: Node) {
    // A change of mode gives a version a further vector.
    if let later = other.vector, later.covers(vector ?? [:]) { vector = later }
    if !isExact, other.isExact || after == nil { (after, isExact) = (other.after, other.isExact) }
    includes += other.includes.filter { !includes.contains($0) }
    isAgreed = isAgreed || other.isAgreed
  }
}

extension Node.ID {
  /// Nil for a version without content.
  init?(_ version: DocumentVersion) {
    guard let hash = version.hash else { return nil }
    self.init(hash: hash, modified: version.modified ?? version.timestamp)
  }
}

extension Vector {
  func without(_ device: Device) -> Vector { filter { $0.key != device } }

  /// Whether no counter of `other` is higher.
  func covers(_ other: Vector) -> Bool { other.allSatisfy { self[$0.key] ?? 0 >= $0.value } }
}
