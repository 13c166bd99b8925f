import DocwatchHistory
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
}

extension Workspace {
  /// Without `old` it is the latest change, and without `new` all changes since.
  package func diff(_ file: BytePath, from old: VersionName?, to new: VersionName?) throws
    -> VersionPair
  {
    let log = try log(ofFile: file)
    let later = if let new { try log.version(new) } else { log.versions.first }
    // A rename is no change of the content.
    let previous = log.versions.dropFirst().first {
      $0.hash != later?.hash || $0.size != later?.size
    }
    let earlier = if let old { try log.version(old) } else { previous }
    return VersionPair(name: log.name, old: try side(earlier), new: try side(later))
  }

  private func side(_ version: DocumentVersion?) throws -> VersionPair.Side {
    VersionPair.Side(
      version: version,
      content: try version.flatMap { $0.size == nil ? nil : [UInt8](try content(of: $0)) })
  }
}
