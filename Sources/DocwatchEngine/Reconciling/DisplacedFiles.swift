import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// The files that our saves have taken out of the document's place, for as long as another program
/// may still write to them.
///
/// What is new in one is carried into the live file on disk, as if it had been written after our
/// save. Memory then takes it in like any external edit, so it never holds the only copy of
/// somebody else's bytes.
final class DisplacedFiles {
  private final class Entry {
    let file: any DisplacedFile
    let since: Instant
    /// How much of it the live file takes into account.
    var base: Data
    /// The time in history of the save that displaced it, until history has been told of this.
    var savedAt: Timestamp?
    var judge: WholeFileJudge
    var nextLook: Instant

    init(_ file: any DisplacedFile, base: Data, savedAt: Timestamp?, context: PassContext) {
      self.file = file
      self.base = base
      self.savedAt = savedAt
      since = context.clock.now
      nextLook = since
      judge = WholeFileJudge(context.limits, lastLook: .present)
    }
  }

  private enum Fate {
    case follow, forget
    /// It cannot be merged, or there is no time left to. Its content, if that could be read.
    case keepAsConflict(Data?)
  }

  /// Past so many, the oldest are let go of early.
  private static let mostFollowed: Int = 32

  private let live: LiveFile
  private let merger: any ContentMerger
  private let context: PassContext
  private var entries: [Entry] = []

  init(of live: LiveFile, merger: any ContentMerger, context: PassContext) {
    self.live = live
    self.merger = merger
    self.context = context
  }

  var isEmpty: Bool { entries.isEmpty }
  var nextLook: Instant? { entries.map(\.nextLook).min() }

  /// Follows the file that a write has displaced, if any. That write had taken in `seen`.
  func add(displacedBy write: LiveFile.Written, seen: Data?) {
    guard let file = write.displaced else { return }
    entries.append(Entry(file, base: seen ?? Data(), savedAt: live.lastTimestamp, context: context))
  }

  /// Leaves those that still have a name to recovery.
  func abandon() {
    entries = []
  }

  /// Looks at those that are due. Returns whether any had news. `isFinal` is for a document that is
  /// closing, and cannot follow them for long.
  func follow(in locked: any LockedFile, isFinal: Bool) throws -> Bool {
    var hasNews = false
    let surplus = entries.count - Self.mostFollowed
    for (index, entry) in entries.enumerated() {
      let (now, earliestEnd) = (context.clock.now, entry.since + LateWriter.shortGrace)
      let isHurried = index < surplus || (isFinal && now >= earliestEnd)
      if isFinal { entry.nextLook = min(entry.nextLook, earliestEnd) }
      guard now >= entry.nextLook || isHurried else { continue }

      let before = entry.base
      let fate = try inspect(entry, in: locked, isHurried: isHurried, isFinal: isFinal)
      if entry.base != before { hasNews = true }
      if case .follow = fate { continue }
      if case .keepAsConflict(let content) = fate {
        let copy = try entry.file.keepAsConflict(in: locked)
        live.noteConflict(copy, holding: content, from: entry.base)
      }
      entries.removeAll { $0 === entry }
    }
    return hasNews
  }

  private func inspect(_ entry: Entry, in locked: any LockedFile, isHurried: Bool, isFinal: Bool)
    throws -> Fate
  {
    let now = context.clock.now
    let age = now - entry.since
    do {
      let reading = try entry.file.read()
      let verdict = entry.judge.judge(
        reading, after: entry.base, hasLines: merger.hasLines, now: now)
      let news: Data =
        switch verdict {
        case .whole: reading.content
        case .wait: entry.base
        case .overdue(let file): file.mergeable
        }
      let hasNews = news != entry.base
      if hasNews {
        live.record(displaced: news, stamp: reading.stamp, before: entry.savedAt.take())
        guard try carry(news, of: entry, in: locked) else {
          return .keepAsConflict(reading.content)
        }
      }
      if case .overdue = verdict, isFinal { return .keepAsConflict(reading.content) }
      // Where no lease shows a writer, it is given the time that a file takes to stand still.
      let isUnwatched = reading.writer == .unknown
      guard case .whole = verdict, !isUnwatched || age >= context.limits.settleTime else {
        let pause = max(hasNews ? .zero : age / 4, .milliseconds(1))
        entry.nextLook = now + min(pause, LateWriter.longGrace / 4)
        return .follow
      }
      let grace = isUnwatched ? context.limits.writerTimeout : LateWriter.longGrace
      entry.nextLook = entry.since + (age < LateWriter.shortGrace ? LateWriter.shortGrace : grace)
      // The old file is the only durable copy until the save that displaced it is durable.
      guard live.isDurable else { return .follow }
      let staysOpen = try entry.file.unlink()
      return staysOpen && !isHurried && age < grace ? .follow : .forget
    } catch let refusal as Refusal where refusal.code == .wrongKind || refusal.code == .tooLarge {
      return .keepAsConflict(nil)
    }
  }

  /// Brings the live file up to `news`. Returns false if the two cannot be merged.
  private func carry(_ news: Data, of entry: Entry, in locked: any LockedFile) throws -> Bool {
    while true {
      let (disk, current): (Disk, Data)
      do {
        disk = try live.look(in: locked)
      } catch .readFailed(let error) where error.code != .system {
        return false
      }
      switch disk {
      case .gone: return false
      case .whole(let content): current = content
      case .unfinished(let file): current = file.mergeable
      }
      guard let content = try merge(news, from: entry.base, into: current, in: locked) else {
        return false
      }
      if content == current { break }
      guard let written = try live.write(content, over: disk, seen: current, as: .carry, in: locked)
      else { continue }
      add(displacedBy: written, seen: current)
      entry.base = news
      try live.makeDurable(in: locked)
      break
    }
    entry.base = news
    return true
  }

  private func merge(_ news: Data, from base: Data, into current: Data, in locked: any LockedFile)
    throws -> Data?
  {
    // Growth goes by offset. A diff would count a line once that both files happened to gain.
    let tail = news.dropFirst(base.count)
    if merger.hasLines, news.hasPrefix(base), base.isLineText, current.isLineText,
      String(validating: tail, as: UTF8.self) != nil
    {
      return current + tail
    }
    guard
      let merged = try merger.merge(
        contents: current, and: news, from: base, for: live.path, as: context.syntax())
    else { return nil }
    if merged.hasConflict {
      try live.keepConflict(news, from: base, merged: merged.value, in: locked)
    }
    return merged.value
  }
}
