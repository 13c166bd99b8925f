import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// What one device tells the others about one file. `docs/sync-design.md` describes the format.
package struct Record: Codable, Equatable, Sendable {
  struct Supply: Codable, Equatable {
    let hash: ContentHash
    /// Nil if the device does not have it, or may not share it.
    let content: Data?
  }

  package static let format: Int = 1
  package static let sizeLimit: Int = 64 << 20
  /// A graph costs the square of its versions, and an honest record names a few hundred.
  package static let versionLimit: Int = 2000
  /// How many of a record's wants are answered.
  static let wantLimit: Int = 64

  package private(set) var format: Int = Self.format
  package let path: BytePath
  /// The version that the device has on disk; nil if it does not follow this file.
  var at: Version.ID?
  /// For each device that waits, the `at` of its record. This one was written after reading that.
  var heard: [Device: Version.ID] = [:]
  /// Whether it has nothing left to merge.
  package internal(set) var isIdle: Bool = true
  /// The versions that it has to tell of.
  package internal(set) var nodes: [Version] = []
  var wants: [ContentHash] = []
  var supplies: [Supply] = []

  /// The answer of a device that does not follow the file.
  package init(path: BytePath) {
    self.path = path
  }

  /// How often it names a version.
  package var versionCount: Int { nodes.reduce(0) { $0 + Self.namings(in: $1) } }

  /// Takes those that fit within the limit: first the one on disk and the `agreed` one, and then the latest.
  mutating func tell(of versions: [Version], agreed: Version.ID) {
    func rank(_ version: Version) -> (Int, Version.ID) {
      (version.id == at || version.id == agreed ? 1 : 0, version.id)
    }
    var room = Self.versionLimit
    var told: Set<Version.ID> = []
    for version in versions.sorted(by: { rank($0) > rank($1) })
    where Self.namings(in: version) <= room {
      room -= Self.namings(in: version)
      told.insert(version.id)
    }
    nodes = versions.filter { told.contains($0.id) }
    for index in nodes.indices { nodes[index].isAgreed = nodes[index].id == agreed }
  }

  private static func namings(in node: Version) -> Int {
    let notes = node.notes
    let lists = [
      node.includes, notes.keeps, notes.partly, notes.settles, notes.settledOnPhone ?? [],
    ]
    return 1 + lists.joined().count
  }

  /// Whether every other device is to answer with a record of its own.
  package var asksForAnswer: Bool { !nodes.isEmpty }
}
