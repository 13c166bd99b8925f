import DocwatchFormats
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem

/// Told of each version that a document reads or writes, and of each conflict, while the document
/// holds its folder's lock. So it must only take note of them.
package typealias VersionSink = (HistoryEntry) -> Void

/// What a reconciler is given of the world around it.
package struct PassContext {
  let limits: WaitLimits
  let clock: any BlockingClock
  let warn: (DocwatchError) -> Void
  /// Gives nil while no history is kept.
  var sink: () -> VersionSink? = { nil }
  /// Where the file with this identity has gone, for a document that follows renames.
  var locate: (Fingerprint) -> BytePath? = { _ in nil }
  /// Told how each conflict copy came about.
  var remember: (_ copy: BytePath, ConflictAncestry) -> Void = { _, _ in }

  /// Whether the document's container is synced with other devices.
  var isSynced: () -> Bool = { false }

  /// How the file merges. It may read the container's rules.
  var syntax: () -> FileSyntax = { FileSyntax(.text) }

  package init(
    limits: WaitLimits, clock: any BlockingClock, warn: @escaping (DocwatchError) -> Void
  ) {
    self.limits = limits
    self.clock = clock
    self.warn = warn
  }
}
