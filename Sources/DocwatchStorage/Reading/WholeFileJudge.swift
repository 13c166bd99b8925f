import DocwatchSystem
import FoundationEssentials

/// Tells a finished file from a step in somebody's save. Documents, the watcher, history, sync and
/// the commands all ask this, with one judge for each path. It reads no clock and no content.
///
/// | The look finds                       | Example                 | Verdict                      |
/// |--------------------------------------|-------------------------|------------------------------|
/// | A file with no writer                | Any finished save       | Whole                        |
/// | A file with a writer                 | `cp` has copied half    | Wait                         |
/// | The same, after `writerTimeout`      | A logger                | Overdue; see `WriterRun`     |
/// | A file whose writer cannot be shown  | NFS, another user's     | Whole once it stands still   |
/// | No file, where there was one         | vim has moved it aside  | Wait for `settleTime`        |
package struct WholeFileJudge {
  package enum Verdict: Equatable {
    case whole
    case wait(until: Instant)
    /// A writer has been waited for long enough, and is still at work.
    case overdue
  }

  package enum ContentVerdict {
    case whole
    case wait(until: Instant)
    case overdue(UnfinishedFile)
  }

  /// All that has to be kept of a judge that `isAtRest`.
  package enum LastLook: Equatable, Sendable {
    case never, absent, present
    /// The file was whole, and its stamp had this digest.
    case whole(stamp: Int)
  }

  /// After a close or a rename, it takes only so long for the next writer's event to arrive.
  private static let eventDelay: Duration = .milliseconds(5)
  /// A close is announced just before it takes effect, so the first retries are quick.
  private static let shortestRetry: Duration = .microseconds(200)

  private let limits: WaitLimits
  package private(set) var lastLook: LastLook
  /// When the file was first missed, until its absence has settled.
  private var missingSince: Instant?
  /// Nil while there has been no sign of a writer since the file was last whole.
  private var run: WriterRun?

  package init(_ limits: WaitLimits, lastLook: LastLook = .never) {
    self.limits = limits
    self.lastLook = lastLook
  }

  /// Whether it is waiting for nothing.
  package var isAtRest: Bool { run == nil && missingSince == nil }

  package mutating func note(_ hint: FileHint) {
    run = run ?? WriterRun(since: hint.time)
    run?.note(hint)
    if hint.writer != nil { missingSince = nil }
  }

  /// Something is at the path that leaves no writer to wait for: our own new file, which no other
  /// program has had time to open, or one that cannot be read.
  package mutating func noteFileWithoutWriter() {
    lastLook = .present
    missingSince = nil
    run = nil
  }

  /// For a look that has found no file. Returns when to look again, or nil if it is really gone.
  package mutating func judgeAbsence(of file: any LockedFile, now: Instant) -> Instant? {
    if lastLook == .never, file.isInAnothersSave { lastLook = .present }
    run = nil
    let since = missingSince.take() ?? now
    guard lastLook != .never, lastLook != .absent, now < since + limits.settleTime else {
      lastLook = .absent
      return nil
    }
    missingSince = since
    return since + limits.settleTime
  }

  /// For a look that has found a file.
  ///
  /// - Parameters:
  ///   - writer: What the kernel says.
  ///   - stamp: The file's stamp.
  ///   - age: How long ago it changed. At the first look, that stands for the time that we were
  ///     not there to wait.
  ///   - isKnown: Whether it holds what the caller has already, and so no half of anything new.
  ///   - now: The time of the look.
  /// - Returns: Whether the file can be taken as it is.
  package mutating func judge(
    _ writer: WriterPresence, stamp: FileStamp, age: Duration, isKnown: Bool = false, now: Instant
  ) -> Verdict {
    let start = lastLook == .never ? now - age : now
    var run = run.take() ?? WriterRun(since: start)
    let whole = LastLook.whole(stamp: stamp.digest())
    let isUnchanged = (isKnown || lastLook == whole) && run.lastEvent != .working
    noteFileWithoutWriter()

    let stillSince = run.note(stamp, start: start, timeout: limits.writerTimeout)
    let restsAt = stillSince + restTime(of: run, isEmpty: stamp.size == 0)
    // A path whose file is replaced again and again never stands still, and no one file is overdue.
    let neverRests =
      run.since == now && run.lastEvent != .working
      && now >= (run.replacedSince ?? now) + limits.writerTimeout
    if writer == .absent || (writer == .unknown && (isUnchanged || now >= restsAt || neverRests)) {
      lastLook = whole
      return .whole
    }
    self.run = run
    let deadline = run.since + limits.writerTimeout
    if now >= deadline { return .overdue }
    // A writer's close brings an event, so looking again is a fallback, and is done ever less often.
    let retry = now + max(Self.shortestRetry, now - run.lastSign)
    return .wait(until: min(deadline, writer == .unknown ? restsAt : retry))
  }

  /// As above, for a caller that had `base` before and wants to know how much of an overdue file it
  /// can use. `hasLines` says whether the file is text to which lines are added.
  /// `isOnlyAppendedTo` is as for a `LockedFile`, and is asked only if it matters.
  package mutating func judge(
    _ reading: Reading, after base: Data?, hasLines: Bool, now: Instant,
    isOnlyAppendedTo: () -> Bool = { false }
  )
    -> ContentVerdict
  {
    let content = reading.content
    let verdict = judge(
      reading.writer, stamp: reading.stamp, age: reading.age, isKnown: content == base, now: now)
    guard var run else { return .whole }
    defer { self.run = run }
    run.note(content, after: base ?? Data(), now: now)
    if case .wait(let until) = verdict { return .wait(until: until) }
    if hasLines, run.mayBeRewriting(content, after: base ?? Data()), isOnlyAppendedTo() {
      run.noteOnlyAppending()
    }
    return .overdue(
      run.usablePart(
        of: content, after: base ?? Data(), hasLines: hasLines, timeout: limits.writerTimeout,
        now: now))
  }

  /// How long a file must stand still to count as whole, going by events alone.
  private func restTime(of run: WriterRun, isEmpty: Bool) -> Duration {
    if run.lastEvent == .working { return limits.writerTimeout }
    // An empty file may be the next writer's truncation, whose event is still to come.
    return run.endsWithClose && !isEmpty
      ? min(limits.settleTime, Self.eventDelay) : limits.settleTime
  }
}
