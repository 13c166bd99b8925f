import DocwatchSystem
import FoundationEssentials

/// One read of a file by a program that does not keep it open as a document. It is tried until the
/// file is whole, or until its writer has been waited for long enough.
package struct WholeRead {
  package enum Step {
    /// Nil if there is no file.
    case done(JudgedReading?)
    case later(Delay)
  }

  package struct Delay {
    /// When to try again.
    package let until: Instant
    /// Whether a program has the file open, which can go on for long. Any other delay is for a lock
    /// or for the file to stand still, and is as a rule over in a moment.
    package let isForWriter: Bool
  }

  private let storage: any Storage
  private let limits: WaitLimits
  private var judge: WholeFileJudge
  /// The file's stamp when the wait began.
  private var firstStamp: FileStamp?

  package init(_ storage: any Storage, limits: WaitLimits) {
    self.storage = storage
    self.limits = limits
    judge = WholeFileJudge(limits)
  }

  /// Says that a watcher has waited for the writer already, so that it is not waited for twice.
  package mutating func noteOverdueWriter(now: Instant) {
    judge = WholeFileJudge(limits, lastLook: .present)
    judge.note(FileHint(nil, at: now - limits.writerTimeout))
  }

  /// Looks once, and does not block.
  package mutating func step(now: Instant) throws -> Step {
    switch try storage.acquire(toWrite: false, limits: limits) {
    case .later(let delay): return .later(Delay(until: now + delay, isForWriter: false))
    case .locked(let file):
      defer { file.unlock() }
      guard let reading = try file.read(known: nil) else {
        return judge.judgeAbsence(of: file, now: now)
          .map { .later(Delay(until: $0, isForWriter: false)) } ?? .done(nil)
      }
      let verdict = judge.judge(reading.writer, stamp: reading.stamp, age: reading.age, now: now)
      guard case .wait(let until) = verdict else {
        return .done(
          JudgedReading(
            content: reading.content, stamp: reading.stamp, isOverdue: verdict == .overdue,
            hasChangedMeanwhile: firstStamp ?? reading.stamp != reading.stamp))
      }
      firstStamp = firstStamp ?? reading.stamp
      return .later(Delay(until: until, isForWriter: reading.writer == .present))
    }
  }

  /// Blocks until the read is done.
  package consuming func wait(on clock: any BlockingClock) throws -> JudgedReading? {
    while true {
      switch try step(now: clock.now) {
      case .done(let reading): return reading
      case .later(let delay): clock.nap(until: delay.until)
      }
    }
  }
}

/// What a `WholeRead` has found.
package struct JudgedReading: Sendable {
  package let content: Data
  package let stamp: FileStamp
  /// Whether a writer is still at work, so that this may be half a file.
  package let isOverdue: Bool
  /// Whether it was written to while it was waited for.
  package let hasChangedMeanwhile: Bool

  /// For a caller that is about to replace or remove the file.
  package func requireFinished() throws(Refusal) {
    if isOverdue { throw .stillBeingWritten }
  }
}

extension Refusal {
  package static let stillBeingWritten: Refusal = Refusal(.busy, "another program is writing to it")
}
