import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// What one device tells the others about one file. `docs/sync.md` describes the format.
struct Record: Codable, Equatable {
  struct Supply: Codable, Equatable {
    let hash: ContentHash
    /// Nil if the device does not have it, or may not share it.
    let content: Data?
  }

  static let format: Int = 1

  var format: Int = Self.format
  let path: BytePath
  /// The version that the device has on disk; nil if it does not follow this file.
  var at: Node.ID?
  /// For each device that waits, the `at` of its record. This one was written after reading that.
  var heard: [Device: Node.ID] = [:]
  /// Whether it has nothing left to merge.
  var isIdle: Bool = true
  /// The versions that it has seen since all devices last agreed. None, once they do again.
  var nodes: [Node] = []
  var wants: [ContentHash] = []
  var supplies: [Supply] = []
}
