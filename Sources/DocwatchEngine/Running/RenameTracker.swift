import DocwatchSystem

/// How the documents of a folder find their files again after a rename.
package final class RenameTracker: Sendable {
  /// Where the file with this identity is now, if the document should go there.
  let locate: @Sendable (Fingerprint) -> BytePath?
  let didMove: @Sendable (any OpenDocument, BytePath) -> Void

  package init(
    locate: @escaping @Sendable (Fingerprint) -> BytePath?,
    didMove: @escaping @Sendable (any OpenDocument, BytePath) -> Void
  ) {
    self.locate = locate
    self.didMove = didMove
  }
}
