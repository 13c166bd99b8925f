import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// The state machine of one document. It holds *base*, and each pass compares that with *memory*
/// and *disk* and acts on the difference.
///
/// It has no thread, timer or file of its own, so a test can run it against a simulated disk.
/// One pass runs at a time.
package final class Reconciler<Value: Equatable & Sendable> {
  private static var longestBackoff: Duration { .seconds(30) }

  private(set) var path: BytePath
  let codec: Codec<Value>
  let memory: Memory<Value>
  private(set) var storage: any Storage
  let options: WatchOptions
  let clock: () -> Instant
  let warn: (DocwatchError) -> Void

  /// The bytes of the base; nil if that is no file. Its value is in `memory`.
  var base: Data?
  /// Of the file last read or written.
  var identity: Fingerprint?
  /// Where a file has gone, for a document that follows it.
  var locate: (Fingerprint) -> BytePath? = { _ in nil }
  /// Gives nil while no history is kept.
  var sink: () -> VersionSink? = { nil }
  var lastRecorded: LastRecorded = LastRecorded()
  var judge: DiskJudge
  var displaced: [Displaced] = []
  /// Edits of an earlier run that are yet to be merged.
  var unmergedEdits: [any UnsavedEdit] = []
  /// Edits in the state folder that memory includes, to be removed once it is saved.
  var mergedEdits: [any UnsavedEdit] = []
  /// Set from a write until it is known to be durable. After a failed `fsync` the kernel may have
  /// dropped the data, so only writing it again helps.
  var needsRewrite: Bool = false
  /// While `needsRewrite` is set after a save, the base before that save.
  var durableBase: Data??
  /// How often in a row another program has been first to write.
  var lostRaceCount: Int = 0
  /// The version last kept as a conflict copy, so that a retry does not keep it again.
  var lastKept: (content: Fingerprint, copy: BytePath)?
  /// When to look again at a file that has a writer.
  var recheckAt: Instant?

  private var leftovers: Set<BytePath> = []
  private var lockWantedSince: Instant?
  private var backoff: (delay: Duration, until: Instant)?

  package init(
    path: BytePath, codec: Codec<Value>, memory: Memory<Value>, storage: any Storage,
    options: WatchOptions, clock: @escaping () -> Instant, warn: @escaping (DocwatchError) -> Void
  ) {
    self.path = path
    self.codec = codec
    self.memory = memory
    self.storage = storage
    self.options = options
    self.clock = clock
    self.warn = warn
    judge = DiskJudge(options: options)
    guard !codec.isReadOnly else { return }
    unmergedEdits = storage.claimUnsavedEdits { warn(DocwatchError(cannot: "open", path, $0)) }
  }

  func move(to path: BytePath, storage: any Storage) {
    lastRecorded.source = lastRecorded.source ?? self.path
    (self.path, self.storage) = (path, storage)
    memory.noteMove()
  }

  package func pass(_ request: PassRequest<Value>) -> PassOutcome {
    for hint in request.hints { judge.note(hint) }
    leftovers.formUnion(request.leftovers)
    memory.updateConflicts(adding: request.conflicts, where: storage.conflictExists)
    if !needsRewrite { memory.dropEditsThatChangeNothing() }

    let mayWrite = request.isUrgent || backoff.map { clock() >= $0.until } ?? true
    var outcome = PassOutcome()
    recheckAt = nil
    attempt(&outcome) { outcome in try lockAndReconcile(request, mayWrite: mayWrite, &outcome) }

    if outcome.isSaved, outcome.failure == nil, mayWrite { memory.noteSaveFailure(nil) }
    if let failure = outcome.failure {
      if mayWrite { backOff(after: failure) }
      if request.goal >= .secured { outcome.failure = setEditsAside(after: failure) }
      if request.goal == .finished { displaced = [] }
    } else if mayWrite, outcome.isCurrent {
      backoff = nil
    }
    outcome.retry(at: recheckAt)
    if let backoff, !mayWrite || backoff.until > clock() {
      outcome.retry(at: backoff.until)
    } else {
      outcome.retry(
        at: displaced.map { $0.nextLook }.min().map { max($0, clock() + .milliseconds(1)) })
    }
    outcome.isFollowing = !displaced.isEmpty
    return outcome
  }

  private func lockAndReconcile(
    _ request: PassRequest<Value>, mayWrite: Bool, _ outcome: inout PassOutcome
  )
    throws
  {
    let transactions = request.transactions.filter { $0.change != nil }
    let hasEdits = memory.isDirty || needsRewrite || !unmergedEdits.isEmpty
    // No debounce will come for what an earlier run or a failed write has left.
    let isOwed = needsRewrite || !unmergedEdits.isEmpty || !mergedEdits.isEmpty
    let isAsked =
      request.goal >= .saved && !request.holdsEdits && (hasEdits || !transactions.isEmpty)
    let saves = mayWrite && (isAsked || isOwed)
    let follows = mayWrite && !displaced.isEmpty
    outcome.isSaved = request.holdsEdits || (!hasEdits && transactions.isEmpty)
    // An edit that was set aside and then undone must not come back, even if the file is busy.
    if outcome.isSaved { try removeMergedEdits() }

    let locked = try lock(toWrite: saves || follows || !leftovers.isEmpty)
    defer { locked.unlock() }
    attempt(&outcome) { outcome in
      recoverLeftovers(in: locked)
      var disk = try catchUp(in: locked)
      outcome.isCurrent = true
      try mergeUnsavedEdits(into: disk, in: locked)
      if saves {
        while try !save(over: disk, in: locked, running: transactions) {
          disk = try catchUp(in: locked)
        }
        outcome.isSaved = true
        try removeMergedEdits()
      }
    }
    guard mayWrite, saves || follows, outcome.movedTo == nil else { return }
    attempt(&outcome) { _ in
      if try followDisplaced(in: locked, isFinal: request.goal == .finished) {
        _ = try catchUp(in: locked)
      }
    }
  }

  /// Runs one stage of a pass, and records why it stopped short.
  private func attempt(_ outcome: inout PassOutcome, _ stage: (inout PassOutcome) throws -> Void) {
    do {
      try stage(&outcome)
    } catch let wait as Wait {
      outcome.retry(at: wait.until)
    } catch let move as Moved {
      outcome.movedTo = move.destination
    } catch let unreadable as Unreadable {
      memory.noteReadFailure(unreadable.error)
      outcome.failure = outcome.failure ?? unreadable.error
    } catch {
      let failure = DocwatchError(cannot: "save", path, error)
      memory.noteSaveFailure(failure)
      outcome.failure = outcome.failure ?? failure
    }
  }

  private func backOff(after failure: DocwatchError) {
    // These last until the file or the value changes, and either brings a pass of its own.
    let lasting: [DocwatchError.Code] = [.undecodable, .unencodable, .tooLarge]
    let awaitsEvent = memory.readFailure == failure && failure.code != .system && !memory.isDirty
    guard !lasting.contains(failure.code), !awaitsEvent else {
      backoff = nil
      return
    }
    let delay = backoff.map { min($0.delay * 2, Self.longestBackoff) } ?? .milliseconds(250)
    backoff = (delay, clock() + delay)
  }

  private func lock(toWrite: Bool) throws -> any LockedFile {
    func begin(_ access: LockMode) throws -> (any LockedFile)? {
      do {
        return try storage.lock(access)
      } catch  where !toWrite || !memory.isLoaded || memory.readFailure != nil {
        throw Unreadable(error: DocwatchError(cannot: "read", path, error))
      }
    }
    let now = clock()
    let since = lockWantedSince ?? now
    lockWantedSince = nil
    if let locked = try begin(toWrite ? .exclusive : .shared) { return locked }
    if now < since + options.writerTimeout {
      lockWantedSince = since
      throw Wait(until: now + min(max((now - since) / 8, .microseconds(100)), .milliseconds(20)))
    }
    // Reading without the lock risks no more than a glimpse of a save's middle step.
    if !toWrite || !memory.isLoaded, let locked = try begin(.unlocked) { return locked }
    throw Refusal(.busy, "another process has held the lock on its folder for too long")
  }

  private func recoverLeftovers(in locked: any LockedFile) {
    while let leftover = leftovers.popFirst() {
      do {
        if let copy = try locked.recover(leftover: leftover) { memory.noteConflict(copy) }
      } catch {
        warn(DocwatchError(cannot: "recover", path.parent.appending(leftover), error))
      }
    }
  }

  /// Reads the file. Throws `Wait` until it can be acted on.
  func look(in locked: any LockedFile) throws -> Disk {
    let reading: Reading?
    do {
      reading = try locked.read(known: base)
    } catch {
      judge.notePresence()
      throw Unreadable(error: DocwatchError(cannot: "read", path, error))
    }
    if reading == nil, judge.isFirstLook, locked.isInAnothersSave { judge.notePresence() }
    identity = reading?.stamp.identity ?? identity
    let disk = try judge.judge(reading, base: base, now: clock())
    if reading != nil { tell(read: disk.content, stamp: reading?.stamp) }
    // Writes through `mmap` bring no event.
    if case .open = disk { recheckAt = clock() + options.writerTimeout / 2 }
    return disk
  }
}

/// A failure to read, as opposed to one to save.
struct Unreadable: Error {
  let error: DocwatchError
}

/// Ends a pass whose file has been renamed.
struct Moved: Error {
  let destination: BytePath
}
