import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// A file that one of our saves displaced, and how much of it the live file takes into account.
final class Displaced {
  let file: any DisplacedFile
  let since: Instant
  var base: Data
  /// The time in history of the save that displaced it, until history has been told of this.
  var savedAt: Timestamp?
  var nextLook: Instant
  var still: (stamp: FileStamp, since: Instant)?

  init(_ file: any DisplacedFile, base: Data, savedAt: Timestamp?, at now: Instant) {
    self.savedAt = savedAt
    self.file = file
    self.base = base
    since = now
    nextLook = now
  }
}

/// From displaced files to the live one.
///
/// What another program wrote to a displaced file is carried over on disk, as if it had been
/// written after our save. Memory then takes it in like any external edit, so it never holds the
/// only copy of somebody else's bytes.
extension Reconciler {
  /// How long a writer that had found the old file is given to open it: always, and when there
  /// is no hurry.
  private static var shortGrace: Duration { .milliseconds(20) }
  private static var longGrace: Duration { .seconds(1) }
  private static var mostLingering: Int { 32 }

  /// Returns whether the live file was changed.
  func followDisplaced(in locked: any LockedFile, isFinal: Bool) throws -> Bool {
    var hasWritten = false
    let surplus = displaced.count - Self.mostLingering
    for (index, entry) in displaced.enumerated() {
      let now = clock()
      let isHurried = index < surplus || (isFinal && now >= entry.since + Self.shortGrace)
      if isFinal { entry.nextLook = min(entry.nextLook, entry.since + Self.shortGrace) }
      guard now >= entry.nextLook || isHurried else { continue }

      var isDone = true
      do {
        isDone = try inspect(entry, in: locked, isHurried: isHurried, isFinal: isFinal, &hasWritten)
      } catch is Unmergeable {
        memory.noteConflict(try entry.file.keepAsConflict(in: locked))
      } catch let refusal as Refusal where refusal.code == .wrongKind || refusal.code == .tooLarge {
        memory.noteConflict(try entry.file.keepAsConflict(in: locked))
      }
      if isDone { displaced.removeAll { $0 === entry } }
    }
    return hasWritten
  }

  /// Carries over what is new in a displaced file. Returns whether it can be forgotten.
  private func inspect(
    _ entry: Displaced, in locked: any LockedFile, isHurried: Bool, isFinal: Bool,
    _ hasWritten: inout Bool
  ) throws -> Bool {
    let now = clock()
    let age = now - entry.since
    let reading = try entry.file.read()
    let isWhole = isAtRest(entry, reading, now: now)
    // Its writer may be another than the one that the save waited for, so the bound starts afresh.
    let isOverdue = !isWhole && age >= options.writerTimeout
    var news = isWhole ? reading.content : entry.base
    if isOverdue { news = codec.finishedPart(of: reading.content, growingFrom: entry.base) }
    let hasNews = news != entry.base
    if hasNews {
      tell(displaced: news, stamp: reading.stamp, before: entry.savedAt.take())
      try carry(news, of: entry, in: locked)
      (entry.base, hasWritten) = (news, true)
    }

    guard isWhole else {
      if isOverdue, isFinal { throw Unmergeable() }
      entry.nextLook =
        now + min(max(hasNews ? .zero : age / 4, .milliseconds(1)), Self.longGrace / 4)
      return false
    }
    let grace = reading.writer == .unknown ? options.writerTimeout : Self.longGrace
    entry.nextLook = entry.since + (age < Self.shortGrace ? Self.shortGrace : grace)
    // The old file is the only durable copy until the save that displaced it is durable.
    return try !needsRewrite && (!entry.file.unlink() || isHurried || age >= grace)
  }

  private struct Unmergeable: Error {}

  private func isAtRest(_ entry: Displaced, _ reading: Reading, now: Instant) -> Bool {
    guard reading.writer == .unknown else { return reading.writer == .absent }
    let since = entry.still.flatMap { $0.stamp == reading.stamp ? $0.since : nil } ?? now
    entry.still = (reading.stamp, since)
    return now >= since + options.settleTime
  }

  private func carry(_ news: Data, of entry: Displaced, in locked: any LockedFile) throws {
    while true {
      let disk: Disk
      do {
        disk = try look(in: locked)
      } catch let unreadable as Unreadable where unreadable.error.code != .system {
        throw Unmergeable()
      }
      guard var live = disk.content else { throw Unmergeable() }
      if case .open = disk { live = finishedPart(of: live) }

      // Growth goes by offset. A diff would count a line once that both files happened to gain.
      let tail = news.dropFirst(entry.base.count)
      let isGrowth =
        news.hasPrefix(entry.base) && codec.isAppendable(entry.base)
        && String(validating: tail, as: UTF8.self) != nil
      let content =
        isGrowth && codec.isAppendable(live)
        ? live + tail
        : try merge(news, from: entry.base, into: live, in: locked)
      if content == live { return }
      guard try write(content, over: disk, seen: live, .preferAppending, in: locked) != nil else {
        continue
      }
      entry.base = news
      return try makeDurable(in: locked)
    }
  }

  private func merge(_ news: Data, from ancestor: Data, into live: Data, in locked: any LockedFile)
    throws
    -> Data
  {
    guard let theirs = try? codec.decode(news, from: path),
      let mine = try? codec.decode(live, from: path),
      let base = (try? codec.decode(ancestor, from: path)) ?? codec.defaultValue
    else { throw Unmergeable() }
    let merged = codec.merge(base: base, mine: mine, theirs: theirs)
    if merged.hasConflict { try keepConflict(news, in: locked) }
    // The live file's layout came from the ancestor, so new comments and keys are in `news` alone.
    // If the live file has changed in such ways too, neither layout holds everything.
    let inOldLayout = try codec.encode(mine, over: ancestor, for: path)
    if inOldLayout == live { return try codec.encode(merged.value, over: news, for: path) }
    if try codec.encode(theirs, over: ancestor, for: path) != news {
      try keepConflict(news, in: locked)
    }
    return try codec.encode(merged.value, over: live, for: path)
  }
}
