import DocwatchSystem

/// Says that a file may have changed.
package struct FileHint: Sendable {
  package enum Writer: Sendable {
    /// It has created or written the file, and not closed it.
    case working
    /// It has closed the file, renamed one into place, or removed it.
    case done
  }

  /// What the latest events say of the file's writer, if anything.
  package let writer: Writer?
  package let time: Instant

  package init(_ writer: Writer?, at time: Instant) {
    self.writer = writer
    self.time = time
  }
}
