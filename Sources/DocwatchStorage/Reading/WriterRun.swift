import DocwatchSystem
import FoundationEssentials

/// What is known of the writing of a file, from the first sign of it until the file is whole again.
///
/// A writer that keeps the file open cannot be waited for without end. One rule says what counts
/// after that: **a piece of work is waited for once, for the timeout, from when it began.**
///
/// | Piece of work   | Begins when                         | Until its time is up                   |
/// |-----------------|-------------------------------------|----------------------------------------|
/// | The whole run   | A writer is first seen on this file   | Nothing new is used                    |
/// | A rewrite       | The file loses bytes that it had    | Nothing new is used                    |
/// | The last line   | The line before it is finished      | Only the whole lines before it are used |
///
/// So a logger's lines count at once after the first wait. But if a file held `a`, was truncated,
/// and now holds `ab`, that may be half of `abc`, and the wait starts again.
struct WriterRun {
  /// The first sign of a writer on the file that is at the path now. One that has taken another's
  /// place is new work.
  private(set) var since: Instant
  /// Since when one file has followed another, with none staying long enough to be overdue.
  private(set) var replacedSince: Instant?
  /// The latest event, or else the first sign.
  private(set) var lastSign: Instant
  /// What the events last said of the writer. Where the kernel cannot be asked, that is all we know.
  private(set) var lastEvent: FileHint.Writer?
  private var lastClose: Instant?
  private var still: (stamp: FileStamp, since: Instant)?

  /// What the file held at the last look.
  private var content: Data?
  private var rewriteBegan: Instant?
  /// Whether the file, though it has lost bytes, is known to have only grown since.
  private var isRewriteOver: Bool = false
  private var lastLine: (start: Int, began: Instant)?

  init(since: Instant) {
    self.since = since
    lastSign = since
  }

  /// Whether nothing has happened since a writer finished.
  var endsWithClose: Bool { lastEvent == .done && lastClose == lastSign }

  mutating func note(_ hint: FileHint) {
    lastSign = max(lastSign, hint.time)
    lastEvent = hint.writer ?? lastEvent
    if hint.writer == .done { lastClose = hint.time }
  }

  /// Takes note of the file's stamp, and returns since when it has had that; `start` if it is new.
  mutating func note(_ stamp: FileStamp, start: Instant, timeout: Duration) -> Instant {
    if let still, still.stamp == stamp { return still.since }
    if let still, still.stamp.identity != stamp.identity {
      replacedSince = start >= since + timeout ? start : replacedSince ?? start
      since = start
    }
    still = (stamp, start)
    return start
  }

  /// Takes note of what the file holds. If the file has lost bytes, a rewrite has begun.
  mutating func note(_ new: Data, after base: Data, now: Instant) {
    if !new.hasPrefix(content ?? base) {
      rewriteBegan = rewriteBegan ?? (content == nil ? since : now)
      isRewriteOver = false
    }
    let lineStart = new.wholeLines.count
    if lastLine?.start != lineStart { lastLine = (lineStart, lastLine == nil ? since : now) }
    content = new
  }

  func mayBeRewriting(_ new: Data, after base: Data) -> Bool {
    !isRewriteOver && (rewriteBegan != nil || !new.hasPrefix(base))
  }

  /// The file's writers all append. So whoever rewrote it has finished, and a logger has come since.
  mutating func noteOnlyAppending() {
    rewriteBegan = nil
    isRewriteOver = true
  }

  /// For a run whose own time is up, after `note(_:after:now:)`.
  mutating func usablePart(
    of new: Data, after base: Data, hasLines: Bool, timeout: Duration, now: Instant
  ) -> UnfinishedFile {
    // Writes through `mmap` bring no event.
    let routineLook = now + timeout / 2
    // What looks like one rewrite that goes on and on may be one writer after another.
    if let began = rewriteBegan, case let end = max(began, lastClose ?? began) + timeout, now < end
    {
      return UnfinishedFile(
        content: new, mergeable: base, showable: base, nextLook: min(end, routineLook))
    }
    rewriteBegan = nil

    let lines = new.wholeLines
    let isGrowth = isRewriteOver || new.hasPrefix(base)
    let hasNewLines = isGrowth && !(new.hasPrefix(base) && lines.count <= base.count)
    let mergeable = hasLines && hasNewLines && lines.isLineText ? lines : base
    let lineEnd = (lastLine?.began ?? since) + timeout
    // Shown half a line, an app might append to it.
    let holdsLastLine = hasLines && isGrowth && mergeable.isLineText && now < lineEnd
    return UnfinishedFile(
      content: new, mergeable: mergeable, showable: holdsLastLine ? mergeable : new,
      nextLook: holdsLastLine ? min(lineEnd, routineLook) : routineLook)
  }
}

/// A file whose writer is overdue.
package struct UnfinishedFile {
  /// All that it holds.
  package let content: Data
  /// What is safe to merge with an edit: the base, and the whole lines that were added to it. A
  /// half-written file would otherwise merge cleanly as a deletion.
  package let mergeable: Data
  /// What a reader with no edit is shown.
  package let showable: Data
  /// When either may have changed with no event to say so.
  package let nextLook: Instant
}

extension Data {
  /// Whether this is whole lines of text, to which more lines can be added as bytes. UTF-16 is not.
  package var isLineText: Bool {
    (isEmpty || last == UInt8(ascii: "\n")) && !starts(with: [0xFF, 0xFE])
      && !starts(with: [0xFE, 0xFF])
  }

  /// Up to and with the last line feed.
  fileprivate var wholeLines: Data {
    lastIndex(of: UInt8(ascii: "\n")).map { self[...$0] } ?? Data()
  }
}
