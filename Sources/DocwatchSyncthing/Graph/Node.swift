import DocwatchHistory

/// The first seven characters of a device's id, by which Syncthing's index knows it.
typealias Device = String

/// Syncthing's version vector: for each device, a counter that rises with its changes to a file.
typealias Vector = [Device: UInt64]

/// One version of a file, the same on every device.
struct Node: Codable, Equatable {
  struct ID: Codable, Hashable {
    /// The device on which it was written.
    let author: Device
    let vector: Vector
    /// A merge is recorded before Syncthing has counted it: as so many steps after `vector`.
    var step: Int = 0

    /// The step of a version that was replaced before its counter could be learned. Nothing was
    /// written on top of it, so it is the last of its run.
    static let lost: Int = -1

    /// The author's versions from one delivery to the next are a run. They have this in common.
    var run: Vector { vector.without(author) }
    var counter: UInt64 { vector[author] ?? 0 }
    var placeInRun: (UInt64, Int) { (step == Self.lost ? .max : counter, step) }
  }

  let id: ID
  /// Nil for a deletion.
  let hash: ContentHash?
  /// The file's modification time, which a conflict copy keeps; nil if it is not known.
  var modified: Int?
  /// The versions that were merged into it.
  var includes: [ID] = []

  var mark: Mark? { hash.map { Mark(hash: $0, modified: modified) } }
}

/// What tells that a conflict copy is a certain version.
struct Mark: Codable, Hashable {
  let hash: ContentHash
  let modified: Int?

  func matches(_ copy: Mark) -> Bool {
    hash == copy.hash && (modified ?? copy.modified) == copy.modified
  }
}

extension Vector {
  func without(_ device: Device) -> Vector { filter { $0.key != device } }

  /// Whether no counter of `other` is higher.
  func covers(_ other: Vector) -> Bool { other.allSatisfy { self[$0.key] ?? 0 >= $0.value } }
}
