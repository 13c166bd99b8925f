import DocwatchFormats
import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// An earlier version of a file, as a conflict copy's possible ancestor.
package struct PastVersion {
  /// How many bytes of earlier versions are compared with a copy.
  private static let comparedBytes: Int = 64 << 20

  package let hash: ContentHash?
  package let modified: Timestamp
  /// What came before it; nil stands for no file, or for one that is not known.
  private let parents: [ContentHash?]
  /// Whether no version that is not known can lie between its parent and it.
  private let isOneSave: Bool
  /// Whether it is the first version that history can have.
  package let isNew: Bool
  /// Whether history has seen the file come into being with it, and has not just found it there.
  package var wasSeenCreated: Bool = false
  /// As for `Fork.Candidate`.
  package var wasDelivered: Bool = false

  package init(
    _ hash: ContentHash?, modified: Timestamp, after parents: [ContentHash?], isOneSave: Bool,
    isNew: Bool
  ) {
    (self.hash, self.modified, self.parents) = (hash, modified, parents)
    (self.isOneSave, self.isNew) = (isOneSave, isNew)
  }

  /// The latest of the versions, with their contents. Oldest first, both. `shared` are contents that the other
  /// side is known to have had.
  package static func candidates(
    _ versions: [PastVersion], after shared: Set<ContentHash> = [],
    content: (ContentHash) throws -> Data?
  ) rethrows
    -> [Fork.Candidate]
  {
    var contents: [ContentHash: Data] = [:]
    var (taken, room): ([(PastVersion, Data)], Int) = ([], comparedBytes)
    for version in versions.reversed() {
      guard let hash = version.hash, let data = try contents[hash] ?? content(hash) else {
        continue
      }
      if contents.updateValue(data, forKey: hash) == nil { room -= data.count }
      taken.append((version, data))
      if room <= 0 { break }
    }
    var earlier = shared
    return try taken.reversed().map { version, data in
      defer { version.hash.map { _ = earlier.insert($0) } }
      // A parent that is no candidate may be the true ancestor, or any before it. So all is in doubt.
      let parents = try version.parents.map { parent in
        try parent.flatMap { earlier.contains($0) ? try contents[$0] ?? content($0) : nil }
      }
      let isWhole = version.isOneSave && !parents.contains(nil)
      var candidate = Fork.Candidate(
        data,
        past: version.isNew ? .none : isWhole ? .oneSave : .after(parents.map { $0 ?? Data() }))
      candidate.wasDelivered = version.wasDelivered
      return candidate
    }
  }

  /// From what history has of a path, oldest first.
  package static func all(in timeline: [DocumentVersion]) -> [PastVersion] {
    let versions = timeline.filter(\.hasContent)
    return zip([nil] + versions, versions).map { previous, version in
      var past = PastVersion(
        version.hash, modified: version.writtenAt, after: [previous?.hash],
        isOneSave: false, isNew: previous == nil && version.event != .modified)
      past.wasSeenCreated = version.event == .created
      return past
    }
  }
}
