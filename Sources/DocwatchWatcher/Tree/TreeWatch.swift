import DocwatchSystem

/// Joins a tree to a settler, and hands out batches on demand. Confined to the event loop, which
/// makes it `Sendable`.
final class TreeWatch: WatchClient, @unchecked Sendable {
  private struct Barrier {
    var serial: Int
    var release: @Sendable () -> Void
  }

  private static let maximumWaitingWarnings: Int = 1000

  private let path: BytePath
  private let rules: IgnoreRules
  private let context: WatchContext
  private let tree: FileTree
  private var rootWatch: PathWatch?
  private var rootIdentity: Fingerprint?
  private var settler: Settler
  private var alarm: Alarm?
  /// The folders in which an ignore file has been written.
  private var foldersWithNewRules: Set<BytePath> = []

  /// Settled, and not yet asked for.
  private(set) var outbox: WatchBatch = WatchBatch()
  private var demands: [@Sendable (WatchBatch?) -> Void] = []
  private var barriers: [Barrier] = []

  init(_ path: BytePath, rules: IgnoreRules, context: WatchContext) {
    context.hub.loop.assertIsCurrent()
    self.path = path
    self.rules = rules
    self.context = context
    tree = FileTree(context: context, ignoreList: IgnoreList(rules))
    settler = Settler(options: context.options)
    context.warn = { [weak self] in self?.warn($0) }
    tree.onHint = { [weak self] in self.map(context.hub.touch) }
    rootWatch = PathWatch(path, context: context) { [weak self] in self?.noteRoot($0) }
    attach()
    // Set after the first listing, so that the files found there are not reported as created.
    tree.onLook = { [weak self] in self?.note($0, was: $1, is: $2, $3) }
    if context.options.reportsFolders {
      tree.onFolder = { [weak self] in self?.outbox.folders.insert($0) }
    }
    context.hub.cycle()
  }

  func stop() {
    context.hub.loop.assertIsCurrent()
    tree.onLook = nil
    rootWatch?.stop()
    rootWatch = nil
    tree.attach(to: nil)
    settler = Settler(options: context.options)
    publish()
    context.hub.cycle()
  }

  /// Calls back with the next batch, or with nil once stopped.
  func demand(_ deliver: @escaping @Sendable (WatchBatch?) -> Void) {
    context.hub.loop.assertIsCurrent()
    demands.append(deliver)
    context.hub.touch(self)
    context.hub.cycle()
  }

  /// Calls back once every change made so far has been handed out or put in the outbox.
  func barrier(_ release: @escaping @Sendable () -> Void) {
    context.hub.loop.assertIsCurrent()
    context.hub.cycle(catchingUp: true)
    barriers.append(Barrier(serial: settler.lastSerial, release: release))
    context.hub.touch(self)
    context.hub.cycle()
  }

  /// Visits the files as the settled changes describe them.
  func forEachFile(_ body: (_ path: BytePath, FileStamp) -> Void) {
    context.hub.loop.assertIsCurrent()
    tree.forEachFile { if settler.entries[$0] == nil { body($0, $1) } }
    for entry in settler.entries.values {
      if let stamp = entry.reported { body(entry.path, stamp) }
    }
  }

  /// How many files `forEachFile` visits.
  var fileCount: Int {
    context.hub.loop.assertIsCurrent()
    let unsettled = settler.entries.values
    return tree.fileCount - unsettled.count { $0.current != nil }
      + unsettled.count { $0.reported != nil }
  }

  var otherLinks: [BytePath] { tree.otherLinks }

  /// Where a file is at this moment, settled or not.
  func locate(_ identity: Fingerprint) -> BytePath? {
    context.hub.loop.assertIsCurrent()
    context.hub.cycle(catchingUp: true)
    return tree.locate(identity)
  }

  /// While nobody asks, changes stay in the settler, where later ones fold into them.
  private var isWanted: Bool { !demands.isEmpty || !barriers.isEmpty }

  func examine() {
    tree.examine()
    if !foldersWithNewRules.isEmpty {
      for folder in foldersWithNewRules.sorted() {
        _ = tree.reloadRules(in: folder, forgettingAbsent: false)
      }
      foldersWithNewRules = []
    }
    if isWanted { reviewDue() }
  }

  private func reviewDue() {
    let (now, location) = (context.hub.drainedAt, tree.location ?? path)
    let due = settler.takeDue(at: now)
    if due.isEmpty { return }
    let probe = WriterProbe(root: location, protectsFileLocks: context.options.protectsFileLocks)
    func review(_ entry: Settler.Entry, stampWithoutWriter: FileStamp?) {
      if stampWithoutWriter != nil, stampWithoutWriter == entry.current {
        return settler.review(entry, now: now) { .absent }
      }
      if entry.hasWaited { tree.refresh(entry.path) }
      guard entry.activity.isBlind, let seen = entry.current else {
        return settler.review(entry, now: now) { probe.writer(of: entry.path) }
      }
      // A poll has seen the file empty, and its writer has finished since. No event says so, and the
      // next poll would report the same save again. So look once more after asking. If there was a
      // writer, that look may be its last step but one, whatever a second answer would say.
      let writer = probe.writer(of: entry.path)
      tree.refresh(entry.path)
      settler.review(entry, now: now) {
        writer == .absent && entry.current != seen ? probe.writer(of: entry.path) : writer
      }
    }
    let present = due.filter { $0.current != nil }
    for entry in due where entry.current == nil { review(entry, stampWithoutWriter: nil) }
    probe.survey(present.map(\.path)) { review(present[$0], stampWithoutWriter: $1) }
  }

  func publish() {
    if isWanted {
      let changes = settler.takeChanges(now: context.hub.drainedAt)
      outbox.changes += changes
      let ruleFiles = changes.lazy.map { $0.source ?? $0.bytePath }.filter(isIgnoreFile)
      for file in ruleFiles where tree.reloadRules(in: file.parent, forgettingAbsent: true) {
        for index in barriers.indices { barriers[index].serial = settler.lastSerial }
        context.hub.schedule(at: .now) { self.context.hub.touch(self) }
      }
    }
    while !demands.isEmpty, !outbox.isEmpty || rootWatch == nil {
      demands.removeFirst()(outbox.isEmpty ? nil : outbox)
      outbox = WatchBatch()
    }
    while let barrier = barriers.first, settler.hasSettled(through: barrier.serial) {
      barriers.removeFirst().release()
    }
    let next = isWanted ? settler.nextReview : nil
    guard next != alarm?.deadline else { return }
    alarm.map(context.hub.loop.cancel)
    alarm = next.map { next in
      context.hub.schedule(at: next) {
        self.alarm = nil
        self.context.hub.touch(self)
      }
    }
  }

  private func note(_ path: BytePath, was old: FileStamp?, is new: FileStamp?, _ event: Activity) {
    settler.note(path, was: old, is: new, event, now: .now)
    // New rules apply at once, ahead of the files that they are meant for. Their removal waits to
    // settle, as it may be a step in an editor's save.
    if new != nil, event.writer != .working, isIgnoreFile(path) {
      foldersWithNewRules.insert(path.parent)
    }
  }

  private func isIgnoreFile(_ path: BytePath) -> Bool {
    // Both names end in "ignore". This spares a storm of other files a copy of each name.
    path.bytes.last == UInt8(ascii: "e") && tree.outermostRules.fileNames.contains(path.name)
  }

  /// Lists the whole tree again if the root may be another folder now. After a mere `chmod` or
  /// `touch` of the root, only the folders that could not be read are tried again.
  private func noteRoot(_ activity: Activity) {
    let target = rootWatch?.target
    let isSame = target?.path == tree.location && target?.identity == rootIdentity
    guard isSame, activity.writer == nil, !activity.isCarried else { return attach() }
    tree.retryDenied()
    tree.onFolder?("")
    context.hub.touch(self)
  }

  private func attach() {
    let target = rootWatch?.target
    rootIdentity = target?.identity
    let location = target?.kind == .folder ? target?.path : nil
    if location == nil, tree.location != nil {
      warn(DocwatchError(.notFound, cannot: "watch", path, "it is gone; waiting for its return"))
    }
    tree.outermostRules = rules.list(above: path)
    tree.attach(to: location)
    context.hub.touch(self)
  }

  private func warn(_ warning: DocwatchError) {
    if outbox.warnings.count < Self.maximumWaitingWarnings, outbox.warnings.last != warning {
      outbox.warnings.append(warning)
    }
    context.hub.touch(self)
  }
}
