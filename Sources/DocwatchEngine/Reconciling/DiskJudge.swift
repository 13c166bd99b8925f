import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// The file, once it can be acted on.
enum Disk {
  case gone
  case whole(Data)
  /// A writer has kept it open past the bound.
  case open(Data)
}

/// Ends a pass that cannot go on yet.
struct Wait: Error {
  let until: Instant
}

/// Tells a finished file from a step in somebody's save. It does no I/O and reads no clock.
struct DiskJudge {
  private let options: WatchOptions
  private(set) var isFirstLook: Bool = true
  /// When the file was first missed; nil if its absence has settled, or if it is there.
  private var goneSince: Instant?
  private var wasPresent: Bool = false
  /// The earliest sign of a writer since the file was last whole.
  private var busySince: Instant?
  private var lastHint: Instant = .zero
  private var lastClose: Instant?
  /// When a file with a writer was last seen to begin with the base.
  private var lastIntact: Instant = .zero
  /// What a file with a writer held at the last look, and when it last failed to go on from there.
  private var lastSeen: Data = Data()
  private var lastRestart: Instant?
  /// Where leases cannot be had, events and a stamp that stands still must do.
  private var isHintedBusy: Bool = false
  private var still: (stamp: FileStamp, since: Instant)?

  /// Where an open file's last line starts, and since when.
  private var lastLine: (start: Int, since: Instant) = (0, .zero)

  init(options: WatchOptions) {
    self.options = options
  }

  mutating func note(_ hint: FileHint) {
    busySince = busySince ?? hint.time
    lastHint = max(lastHint, hint.time)
    guard let writer = hint.writer else { return }
    goneSince = nil
    isHintedBusy = writer == .working
    if writer == .done { lastClose = hint.time }
  }

  /// When an open file that is being rewritten has been waited for long enough. What looks like one
  /// writer that keeps it open may be one after another.
  var rewriteDeadline: Instant { max(lastClose ?? .zero, lastIntact) + options.writerTimeout }

  /// Until then, what extends the base may yet be the first half of a rewrite.
  var growthDeadline: Instant { lastRestart.map { $0 + options.writerTimeout } ?? .zero }

  /// When a writer's unfinished last line has been waited for long enough.
  var lastLineDeadline: Instant { lastLine.since + options.writerTimeout }

  /// Our own file is in place, which no other program has had time to open.
  mutating func noteReplacement() {
    notePresence()
    (busySince, isHintedBusy) = (nil, false)
  }

  /// Something is at the path, though it was not read.
  mutating func notePresence() {
    (wasPresent, goneSince) = (true, nil)
  }

  mutating func judge(_ reading: Reading?, base: Data?, now: Instant) throws(Wait) -> Disk {
    defer { isFirstLook = false }
    guard let reading else {
      let since = goneSince ?? now
      (goneSince, busySince) = (since, nil)
      if wasPresent, now < since + options.settleTime {
        throw Wait(until: since + options.settleTime)
      }
      wasPresent = false
      return .gone
    }
    notePresence()
    // At the first look, the file's age stands for the time that we were not there to wait.
    let start = isFirstLook ? now - reading.age : now
    let stillSince = still.flatMap { $0.stamp == reading.stamp ? $0.since : nil } ?? start
    still = (reading.stamp, stillSince)
    // After a close or a rename, it takes only as long as the next writer's event would to arrive.
    let isHintedDone = lastClose == lastHint && !reading.content.isEmpty
    let rest = isHintedDone ? min(options.settleTime, .milliseconds(5)) : options.settleTime
    let restsAt = stillSince + (isHintedBusy ? options.writerTimeout : rest)
    let isAtRest = now >= restsAt || (!isHintedBusy && reading.content == base)
    if reading.writer == .absent || (reading.writer == .unknown && isAtRest) {
      (busySince, isHintedBusy, lastSeen, lastRestart) = (nil, false, Data(), nil)
      return .whole(reading.content)
    }

    let since = busySince ?? start
    busySince = since
    if !reading.content.hasPrefix(lastSeen) { lastRestart = now }
    lastSeen = reading.content
    if reading.content.hasPrefix(base ?? Data()) { lastIntact = now }
    let lineStart = reading.content.lastIndex(of: UInt8(ascii: "\n")).map { $0 + 1 } ?? 0
    if lineStart != lastLine.start || lastLine.since < since {
      lastLine = (lineStart, lastLine.since < since ? since : now)
    }
    let deadline = since + options.writerTimeout
    if now >= deadline { return .open(reading.content) }
    let retry = now + max(.milliseconds(1), now - max(since, lastHint))
    throw Wait(until: min(deadline, reading.writer == .unknown ? restsAt : retry))
  }
}
