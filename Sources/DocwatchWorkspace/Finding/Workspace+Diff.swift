import DocwatchHistory
import DocwatchMerge
import DocwatchSystem

/// Two versions of a file, to be shown as a diff.
package struct VersionPair {
  package struct Side {
    /// Nil for a time before the first version.
    package let version: DocumentVersion?
    /// Nil if there was no file.
    package let content: [UInt8]?
  }

  /// As it is shown.
  package let name: BytePath
  package let old: Side
  package let new: Side

  package var differs: Bool { old.content != new.content }

  /// Nil if either side is not text.
  package var lineCounts: (added: Int, removed: Int)? {
    guard let before = FileDiff.text(of: old.content ?? []),
      let after = FileDiff.text(of: new.content ?? [])
    else { return nil }
    let changes = before.changedLines(to: after)
    return (changes.reduce(0) { $0 + $1.new.count }, changes.reduce(0) { $0 + $1.old.count })
  }
}

extension Workspace {
  /// Without `old` it is the latest change, and without `new` all changes since.
  package func diff(_ file: BytePath, from old: VersionName?, to new: VersionName?) throws
    -> VersionPair
  {
    let log = try log(ofFile: file)
    let later = if let new { try log.version(new) } else { log.versions.first }
    // A rename is no change of the content.
    let byID = Dictionary(uniqueKeysWithValues: log.versions.map { ($0.id, $0) })
    var previous = later
    while let version = previous, version.hash == later?.hash, version.size == later?.size {
      previous = version.parent.flatMap { byID[$0] }
    }
    let earlier = if let old { try log.version(old) } else { previous }
    return VersionPair(name: log.name, old: try side(earlier), new: try side(later))
  }

  /// What became of each file in a folder between two times. A rename into or out of the folder is a creation
  /// or a deletion.
  package func differences(in path: BytePath, from start: Timestamp, to end: Timestamp) throws
    -> [FileDifference]
  {
    let folder = historyPath(of: path)
    func inside(_ version: DocumentVersion?) -> DocumentVersion? {
      version?.bytePath.isWithin(folder) == true ? version : nil
    }
    let found = try store.read {
      try $0.differences(from: min(start, end), to: max(start, end), allowingBackups: true)
    }
    return found.compactMap { difference in
      let (before, after) = (inside(difference.before), inside(difference.after))
      if before == nil, after == nil { return nil }
      return start <= end
        ? FileDifference(before: before, after: after)
        : FileDifference(before: after, after: before)
    }
  }

  /// What a version changed.
  package func difference(madeBy version: DocumentVersion) throws -> FileDifference {
    let parent =
      version.event == .created
      ? nil : try store.read { try version.parent.flatMap(Int.init).flatMap($0.version) }
    return FileDifference(
      before: parent?.size == nil ? nil : parent, after: version.size == nil ? nil : version)
  }

  /// Throws if history lacks either content.
  package func contents(of difference: FileDifference) throws -> VersionPair {
    VersionPair(
      name: shown(difference.path), old: try side(difference.before),
      new: try side(difference.after))
  }

  private func side(_ version: DocumentVersion?) throws -> VersionPair.Side {
    VersionPair.Side(
      version: version,
      content: try version.flatMap { $0.size == nil ? nil : [UInt8](try content(of: $0)) })
  }
}
