import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Holds each difference between what was last reported and what is on disk until it has settled.
///
/// It keeps one entry a path however often that changes, so a slow reader costs bounded memory.
/// It does no I/O and reads no clock.
struct Settler {
  private let options: WatchOptions
  /// Each path that may have changed since it was last reported.
  private(set) var entries: [BytePath: Entry] = [:]
  /// Those that were due at once, which spares a search of all entries on the fast path.
  private var urgent: Set<Entry> = []
  /// Those that have passed since changes were last taken. Some may be waiting again.
  private var passed: [Entry] = []
  /// Where a file was reported that is no longer there.
  private var departures: [Fingerprint: Entry] = [:]
  /// Where such a file is now. Nil until the first departure, which a storm of new files never has.
  private var arrivals: [Fingerprint: Entry]?

  /// Files reported while a writer had them open. A write through `mmap` may leave no trace but
  /// the close.
  private var stillOpen: Set<BytePath> = []

  /// No later than the time at which the next waiting entry is due.
  private(set) var nextReview: Instant?
  private(set) var lastSerial: Int = 0

  init(options: WatchOptions) {
    self.options = options
  }

  /// Whether every difference up to `serial` has been reported or has gone away.
  func hasSettled(through serial: Int) -> Bool {
    !entries.values.contains { $0.serial <= serial }
  }

  mutating func note(
    _ path: BytePath, was old: FileStamp?, is new: FileStamp?, _ activity: Activity, now: Instant
  ) {
    let entry = entries[path] ?? add(path, reported: old, now: now)
    unindex(entry)
    if new != entry.current { entry.changedAt = now }
    entry.current = new
    entry.activity.add(activity)
    if activity.writer != .working, activity.writer != nil || new == nil,
      stillOpen.remove(path) != nil
    {
      entry.activity.add(.write)
    }
    guard entry.differs else { return remove(entry) }

    if new == nil {
      entry.due = entry.changedAt + options.settleTime
    } else if entry.activity.writer == .working {
      entry.due = max(entry.since + options.settleTime, entry.due ?? now)
    } else if entry.reported == nil {
      entry.due = max(entry.since + options.settleTime, now)
    } else {
      entry.due = .zero
      urgent.insert(entry)
    }
    index(entry)
  }

  /// The entries whose time has come, oldest first.
  mutating func takeDue(at now: Instant) -> [Entry] {
    var due = Array(urgent)
    if let next = nextReview, next <= now {
      nextReview = nil
      for entry in entries.values {
        guard let time = entry.due, time > now || !urgent.contains(entry) else { continue }
        if time <= now { due.append(entry) } else { wake(at: time) }
      }
      // A search of many entries is not repeated for each one that comes due.
      nextReview = nextReview.map { max($0, now + .microseconds(2 * entries.count)) }
    }
    urgent = []
    return Self.inOrder(due)
  }

  /// Lets a due entry pass, unless its writer is still at work.
  mutating func review(_ entry: Entry, now: Instant, writer: () -> WriterPresence) {
    guard let due = entry.due, due <= now else { return }
    urgent.remove(entry)
    let verdict = entry.current.map { judge(entry, $0, writer: writer(), now: now) } ?? .whole
    entry.due = if case .wait(let until) = verdict { until } else { nil }
    entry.isOverdue = verdict == .overdue
    if entry.isOverdue { stillOpen.insert(entry.path) }
    if entry.due == nil { passed.append(entry) }
    index(entry)
  }

  private func judge(_ entry: Entry, _ stamp: FileStamp, writer: WriterPresence, now: Instant)
    -> WholeFileJudge.Verdict
  {
    let activity = entry.activity
    // The fast path. Events are read again before anything is reported, so a close can be trusted
    // without the moment that the judge would give the next writer's event.
    let isClosed = activity.writer == .replaced || (activity.writer == .closed && activity.wrote)
    if writer == .absent || (writer == .unknown && isClosed && !activity.isBlind && stamp.size > 0)
    {
      return .whole
    }
    // The wait runs from this review, since an entry can have waited long for a slow reader.
    let judging =
      entry.judging ?? Judging(options.limits, since: max(entry.since, now - options.settleTime))
    entry.judging = judging
    let event: FileHint.Writer? = activity.writer.map { $0 == .working ? .working : .done }
    judging.judge.note(FileHint(event, at: entry.changedAt))

    return judging.judge.judge(writer, stamp: stamp, age: now - entry.changedAt, now: now)
  }

  /// Takes the changes that have passed their review, in an order that can be replayed.
  mutating func takeChanges(now: Instant) -> [FileChange] {
    if passed.isEmpty { return [] }
    var changes: [FileChange] = []
    let time = Date()
    var unpaired: Set<Entry> = []
    defer { passed = [] }
    for entry in Self.inOrder(passed) {
      if !departures.isEmpty, entry.isReadyToReport, !unpaired.contains(entry) {
        let (chain, isRename) = renameChain(through: entry)
        if isRename {
          changes += rename(along: chain, now: now, time: time)
        } else {
          unpaired.formUnion(chain)
        }
      }
      guard entry.isReadyToReport else { continue }
      let kind: FileChange.Kind =
        entry.reported == nil ? .created : entry.current == nil ? .deleted : .modified
      let path = entry.path
      let file = entry.current.map { WatchedFile(path, $0) }
      changes.append(FileChange(kind, path, file: file, time: time, hasWriter: entry.isOverdue))
      remove(entry)
    }
    return changes
  }

  /// The paths along which files have each moved up by one, from the last destination back.
  ///
  /// That is a rename only if the first source is now empty. If it was refilled, this is a save
  /// that kept a backup; and a swap cannot be replayed as renames.
  private func renameChain(through entry: Entry) -> (entries: [Entry], isRename: Bool) {
    func source(of entry: Entry) -> Entry? {
      guard let file = entry.current?.identity, arrivals?[file] == entry else { return nil }
      return departures[file]
    }
    func destination(of entry: Entry) -> Entry? {
      guard let file = entry.reported?.identity, departures[file] == entry else { return nil }
      return arrivals?[file]
    }
    var head = entry
    while let next = destination(of: head), next != entry { head = next }
    var chain = [head]
    while let next = source(of: chain[chain.count - 1]), next != head { chain.append(next) }
    return (chain, chain.count > 1 && chain[chain.count - 1].current == nil)
  }

  private mutating func rename(along chain: [Entry], now: Instant, time: Date) -> [FileChange] {
    let (head, tail) = (chain[0], chain[chain.count - 1])
    // The first source may yet be refilled, and a new name may yet vanish.
    let newSince = head.reported == nil ? head.since : .zero
    let settlesAt = max(newSince, tail.changedAt) + options.settleTime
    if now < settlesAt {
      for entry in chain where entry.isReadyToReport {
        entry.due = settlesAt
        index(entry)
      }
      return []
    }
    var changes: [FileChange] = []
    for (entry, source) in zip(chain, chain.dropFirst()) {
      guard let current = entry.current else { continue }
      changes.append(
        FileChange(
          .renamed, entry.path, from: source.path, file: WatchedFile(entry.path, current),
          time: time,
          hasWriter: entry.isOverdue))
      unindex(entry)
      entry.reported = source.reported
      // A rename moves the status-change time, unless it was a folder's.
      if !source.activity.isCarried { entry.reported?.changed = current.changed }
      if source.activity.wrote { entry.reported?.modified = .distantPast }
      if entry.differs { index(entry) } else { remove(entry) }
    }
    remove(tail)
    return changes
  }

  private static func inOrder(_ entries: [Entry]) -> [Entry] {
    if entries.count < 2 { return entries }
    // Sorting the numbers alone spares a visit to two entries for each comparison.
    let keys = entries.indices.map { (serial: entries[$0].serial, index: $0) }
    return keys.sorted { $0.serial < $1.serial }.map { entries[$0.index] }
  }

  private mutating func add(_ path: BytePath, reported: FileStamp?, now: Instant) -> Entry {
    lastSerial += 1
    let entry = Entry(path, reported: reported, serial: lastSerial, since: now)
    entry.countsPermissions = options.reportsPermissions
    entries[path] = entry
    return entry
  }

  private mutating func remove(_ entry: Entry) {
    unindex(entry)
    (entry.due, entry.isRemoved) = (nil, true)
    urgent.remove(entry)
    entries[entry.path] = nil
    if entries.isEmpty { reset() }
  }

  /// To be called before an entry's stamps change.
  private mutating func unindex(_ entry: Entry) {
    guard entry.isReplaced else { return }
    if let file = entry.reported?.identity, departures[file] == entry { departures[file] = nil }
    if let file = entry.current?.identity, arrivals?[file] == entry { arrivals?[file] = nil }
  }

  /// To be called after any change to an entry that stays.
  private mutating func index(_ entry: Entry) {
    if entry.isReplaced {
      if let file = entry.reported?.identity {
        departures[file] = entry
        if arrivals == nil { indexArrivals() }
      }
      if let file = entry.current?.identity { arrivals?[file] = entry }
    }
    if let due = entry.due, due != .zero { wake(at: due) }
  }

  private mutating func indexArrivals() {
    arrivals = [:]
    for entry in Self.inOrder(entries.values.filter(\.isReplaced)) {
      if let file = entry.current?.identity { arrivals?[file] = entry }
    }
  }

  private mutating func wake(at time: Instant) {
    nextReview = min(nextReview ?? time, time)
  }

  /// Gives back the room that a storm took, which every later search would have to cross.
  private mutating func reset() {
    (entries, departures, arrivals, passed, nextReview) = ([:], [:], nil, [], nil)
  }
}
