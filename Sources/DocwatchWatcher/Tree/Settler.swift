import DocwatchFiles
import FoundationEssentials

/// Holds each difference between what was last reported and what is on disk until it has settled.
///
/// It keeps one entry a path however often that changes, so a slow reader costs bounded memory.
/// It does no I/O and reads no clock.
struct Settler {
  private struct Entry {
    var reported: FileStamp?
    var current: FileStamp?
    let serial: Int
    /// When the difference began.
    let since: Moment
    /// When `current` last changed.
    var changedAt: Moment
    /// When a review first found a writer at work.
    var busySince: Moment?
    var activity: Activity = Activity()
    /// When to review the entry; nil once it has passed.
    var due: Moment?

    /// Whether the file is another than the one reported at this path.
    var isReplaced: Bool { reported?.identity != current?.identity }

    var differs: Bool {
      guard let reported, var current else { return isReplaced }
      // `chmod` moves the status-change time too, and events tell the two apart.
      if !activity.isBlind { current.changed = reported.changed }
      return activity.wrote || current != reported
    }
  }

  private let options: WatchOptions
  private var entries: [BytePath: Entry] = [:]
  /// Paths that were due at once, which spares a search of all entries on the fast path.
  private var urgent: Set<BytePath> = []
  private var passed: Set<BytePath> = []
  /// Where a file was reported that is no longer there, and where such a file is now.
  private var departures: [Fingerprint: BytePath] = [:]
  private var arrivals: [Fingerprint: BytePath] = [:]

  /// Files reported while a writer had them open. A write through `mmap` may leave no trace but
  /// the close.
  private var stillOpen: Set<BytePath> = []

  /// No later than the time at which the next waiting entry is due.
  private(set) var nextReview: Moment?
  private(set) var lastSerial: Int = 0

  init(options: WatchOptions) {
    self.options = options
  }

  /// Whether every difference up to `serial` has been reported or has gone away.
  func hasSettled(through serial: Int) -> Bool {
    !entries.values.contains { $0.serial <= serial }
  }

  /// What was last reported for each path that may have changed since.
  var reportedStamps: [BytePath: FileStamp?] { entries.mapValues(\.reported) }

  mutating func note(
    _ path: BytePath, was old: FileStamp?, is new: FileStamp?, _ activity: Activity, now: Moment
  ) {
    if entries[path] == nil { lastSerial += 1 }
    var entry =
      entries[path]
      ?? Entry(reported: old, current: old, serial: lastSerial, since: now, changedAt: now)
    if new != entry.current { entry.changedAt = now }
    entry.current = new
    entry.activity.add(activity)
    if activity.writer != .working, activity.writer != nil || new == nil,
      stillOpen.remove(path) != nil
    {
      entry.activity.add(.write)
    }
    guard entry.differs else { return store(nil, at: path) }

    if new == nil {
      entry.due = entry.changedAt + options.settleTime
    } else if entry.activity.writer == .working {
      entry.due = max(entry.since + options.settleTime, entry.due ?? now)
    } else if entry.reported == nil {
      entry.due = max(entry.since + options.settleTime, now)
    } else {
      entry.due = .zero
      urgent.insert(path)
    }
    store(entry, at: path)
  }

  /// The entries whose time has come, in no order.
  mutating func takeDue(at now: Moment) -> [BytePath] {
    var due = urgent
    urgent = []
    if let next = nextReview, next <= now {
      nextReview = nil
      for (path, entry) in entries {
        guard let time = entry.due else { continue }
        if time <= now { due.insert(path) } else { wake(at: time) }
      }
      // A search of many entries is not repeated for each one that comes due.
      nextReview = nextReview.map { max($0, now + .microseconds(2 * entries.count)) }
    }
    return Array(due)
  }

  /// Whether the entry waited, so that the file may have changed with no event to say so.
  func hasWaited(_ path: BytePath) -> Bool { entries[path]?.due != .zero }

  /// Lets a due entry pass, unless its writer is still at work.
  mutating func review(_ path: BytePath, now: Moment, writer: () -> WriterPresence) {
    guard var entry = entries[path], let due = entry.due, due <= now else { return }
    urgent.remove(path)
    entry.due = entry.current == nil ? nil : nextLook(at: entry, now: now, writer: writer())
    if let next = entry.due {
      // The bound runs from this review, since an entry can have waited long for a slow reader.
      let since = entry.busySince ?? max(entry.since, now - options.settleTime)
      let deadline = since + options.writerTimeout
      (entry.busySince, entry.due) = (since, now < deadline ? min(next, deadline) : nil)
      if entry.due == nil { stillOpen.insert(path) }
    }
    store(entry, at: path)
  }

  /// Nil if the file is finished.
  private func nextLook(at entry: Entry, now: Moment, writer: WriterPresence) -> Moment? {
    let activity = entry.activity
    switch writer {
    case .absent: return nil
    // A close is announced just before it takes effect, so the first retries are quick.
    case .present: return now + max(.microseconds(200), now - entry.changedAt)
    case .unknown where activity.writer == .working: return now + options.writerTimeout
    case .unknown:
      let isDone = activity.writer == .replaced || (activity.writer == .closed && activity.wrote)
      // An empty file may be the next writer's truncation, whose event is still to come.
      if isDone, !activity.isBlind, entry.current?.size != 0 { return nil }
      let restsAt = entry.changedAt + options.settleTime
      return restsAt <= now ? nil : restsAt
    }
  }

  /// Takes the changes that have passed their review, in an order that can be replayed.
  mutating func takeChanges(now: Moment) -> [FileChange] {
    var changes: [FileChange] = []
    let time = Date()
    let ready = passed.compactMap { path in entries[path].map { ($0.serial, path) } }
    var unpaired: Set<BytePath> = []
    for (_, path) in ready.sorted(by: { $0.0 < $1.0 }) {
      if passed.contains(path), !unpaired.contains(path) {
        let (chain, isRename) = renameChain(through: path)
        if isRename {
          changes += rename(along: chain, now: now, time: time)
        } else {
          unpaired.formUnion(chain)
        }
      }
      guard passed.contains(path), let entry = entries[path] else { continue }
      let kind: FileChange.Kind =
        entry.reported == nil ? .created : entry.current == nil ? .deleted : .modified
      changes.append(FileChange(kind, path, size: entry.current?.size, time: time))
      store(nil, at: path)
    }
    return changes
  }

  /// The paths along which files have each moved up by one, from the last destination back.
  ///
  /// That is a rename only if the first source is now empty. If it was refilled, this is a save
  /// that kept a backup; and a swap cannot be replayed as renames.
  private func renameChain(through path: BytePath) -> (paths: [BytePath], isRename: Bool) {
    func source(of path: BytePath) -> BytePath? {
      guard let file = entries[path]?.current?.identity, arrivals[file] == path else { return nil }
      return departures[file]
    }
    func destination(of path: BytePath) -> BytePath? {
      guard let file = entries[path]?.reported?.identity, departures[file] == path else {
        return nil
      }
      return arrivals[file]
    }
    var head = path
    while let next = destination(of: head), next != path { head = next }
    var chain = [head]
    while let next = source(of: chain[chain.count - 1]), next != head { chain.append(next) }
    return (chain, chain.count > 1 && entries[chain[chain.count - 1]]?.current == nil)
  }

  private mutating func rename(along chain: [BytePath], now: Moment, time: Date) -> [FileChange] {
    // The first source may yet be refilled, and a new name may yet vanish.
    let newSince = entries[chain[0]].flatMap { $0.reported == nil ? $0.since : nil }
    let goneSince = entries[chain[chain.count - 1]]?.changedAt
    let settlesAt = max(newSince ?? .zero, goneSince ?? .zero) + options.settleTime
    if now < settlesAt {
      for path in chain where passed.contains(path) {
        var entry = entries[path]
        entry?.due = settlesAt
        store(entry, at: path)
      }
      return []
    }
    var changes: [FileChange] = []
    for (destination, source) in zip(chain, chain.dropFirst()) {
      guard var entry = entries[destination], let current = entry.current else { continue }
      changes.append(
        FileChange(.renamed, destination, from: source, size: current.size, time: time))
      entry.reported = entries[source]?.reported
      // A rename moves the status-change time, unless it was a folder's.
      if entries[source]?.activity.isCarried != true { entry.reported?.changed = current.changed }
      if entries[source]?.activity.wrote == true { entry.reported?.modified = .min }
      store(entry.differs ? entry : nil, at: destination)
    }
    store(nil, at: chain[chain.count - 1])
    return changes
  }

  /// The one place that changes entries, so that the indexes stay true.
  private mutating func store(_ entry: Entry?, at path: BytePath) {
    if let old = entries[path], old.isReplaced {
      if let file = old.reported?.identity, departures[file] == path { departures[file] = nil }
      if let file = old.current?.identity, arrivals[file] == path { arrivals[file] = nil }
    }
    entries[path] = entry
    passed.remove(path)
    guard let entry else {
      urgent.remove(path)
      if entries.isEmpty { reset() }
      return
    }
    if entry.isReplaced {
      if let file = entry.reported?.identity { departures[file] = path }
      if let file = entry.current?.identity { arrivals[file] = path }
    }
    guard let due = entry.due else {
      passed.insert(path)
      return
    }
    if due != .zero { wake(at: due) }
  }

  private mutating func wake(at time: Moment) {
    nextReview = min(nextReview ?? time, time)
  }

  /// Gives back the room that a storm took, which every later search would have to cross.
  private mutating func reset() {
    (entries, departures, arrivals, passed, nextReview) = ([:], [:], [:], [], nil)
  }
}
