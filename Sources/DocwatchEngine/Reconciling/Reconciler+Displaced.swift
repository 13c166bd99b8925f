import DocwatchFiles
import FoundationEssentials

/// A file that one of our saves displaced, and how much of it the live file takes into account.
final class Displaced {
  let file: any DisplacedFile
  let since: Moment
  /// When its writer will have been waited for long enough.
  let deadline: Moment
  var base: Data
  var nextLook: Moment
  var still: (stamp: FileStamp, since: Moment)?

  init(_ file: any DisplacedFile, base: Data, at now: Moment, patience: Duration) {
    deadline = now + patience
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
  func followDisplaced(in turn: any Turn, isFinal: Bool) throws -> Bool {
    var hasWritten = false
    let surplus = displaced.count - Self.mostLingering
    for (index, entry) in displaced.enumerated() {
      let now = clock()
      let isHurried = index < surplus || (isFinal && now >= entry.since + Self.shortGrace)
      if isFinal { entry.nextLook = min(entry.nextLook, entry.since + Self.shortGrace) }
      guard now >= entry.nextLook || isHurried else { continue }

      var isDone: Bool
      do {
        let reading = try entry.file.read()
        let isWhole = isAtRest(entry, reading, now: now)
        var news = isWhole ? reading.content : entry.base
        if !isWhole, now >= entry.deadline {
          news = codec.finishedPart(of: reading.content, growingFrom: entry.base)
        }
        if news != entry.base {
          try carry(news, of: entry, in: turn)
          hasWritten = true
        }
        let grace = reading.writer == .unknown ? options.writerTimeout : Self.longGrace
        let age = now - entry.since
        // The old file is the only durable copy until the save that displaced it is durable.
        isDone = try isWhole && !needsRewrite && (!entry.file.unlink() || isHurried || age >= grace)
        if !isWhole, isFinal, now >= entry.deadline, age >= options.settleTime {
          throw Unmergeable()
        }
        let pause =
          !isWhole
          ? min(max(news == entry.base ? age / 4 : .zero, .milliseconds(1)), Self.longGrace / 4)
          : age < Self.shortGrace ? Self.shortGrace - age : grace - age
        entry.base = news
        entry.nextLook = now + pause
      } catch is Unmergeable {
        isDone = try keep(entry, in: turn)
      } catch let refusal as Refusal where refusal.code == .wrongKind || refusal.code == .tooLarge {
        isDone = try keep(entry, in: turn)
      }
      if isDone { displaced.removeAll { $0 === entry } }
    }
    return hasWritten
  }

  private struct Unmergeable: Error {}

  private func keep(_ entry: Displaced, in turn: any Turn) throws -> Bool {
    memory.noteConflict(try entry.file.keepAsConflict(in: turn))
    return true
  }

  private func isAtRest(_ entry: Displaced, _ reading: Reading, now: Moment) -> Bool {
    guard reading.writer == .unknown else { return reading.writer == .absent }
    let since = entry.still.flatMap { $0.stamp == reading.stamp ? $0.since : nil } ?? now
    entry.still = (reading.stamp, since)
    return now >= since + options.settleTime
  }

  private func carry(_ news: Data, of entry: Displaced, in turn: any Turn) throws {
    while true {
      let disk: Disk
      do {
        disk = try look(in: turn)
      } catch let unreadable as Unreadable where unreadable.error.code != .system {
        throw Unmergeable()
      }
      guard var live = disk.content else { throw Unmergeable() }
      if case .open = disk { live = codec.finishedPart(of: live, growingFrom: base ?? Data()) }

      // Growth goes by offset. A diff would count a line once that both files happened to gain.
      let tail = news.dropFirst(entry.base.count)
      let isGrowth =
        news.hasPrefix(entry.base) && codec.isAppendable(entry.base)
        && String(validating: tail, as: UTF8.self) != nil
      let content =
        isGrowth && codec.isAppendable(live)
        ? live + tail
        : try merge(news, from: entry.base, into: live, in: turn)
      if content == live { return }
      guard try write(content, over: disk, seen: live, .preferAppending, in: turn) != nil else {
        continue
      }
      entry.base = news
      return try makeDurable(in: turn)
    }
  }

  private func merge(_ news: Data, from ancestor: Data, into live: Data, in turn: any Turn) throws
    -> Data
  {
    guard let theirs = try? codec.decode(news, from: path),
      let mine = try? codec.decode(live, from: path),
      let base = (try? codec.decode(ancestor, from: path)) ?? codec.defaultValue
    else { throw Unmergeable() }
    let merged = codec.merge(base: base, mine: mine, theirs: theirs)
    if merged.hasConflict { try keepConflict(news, in: turn) }
    // The live file's layout came from the ancestor, so new comments and keys are in `news` alone.
    // If the live file has changed in such ways too, neither layout holds everything.
    let inOldLayout = try codec.encode(mine, over: ancestor, for: path)
    if inOldLayout == live { return try codec.encode(merged.value, over: news, for: path) }
    if try codec.encode(theirs, over: ancestor, for: path) != news {
      try keepConflict(news, in: turn)
    }
    return try codec.encode(merged.value, over: live, for: path)
  }
}
