import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Brings a document's memory and its file into line. Each pass compares the two with the *base*,
/// the last content that both had, and acts on the difference:
///
/// 1. take the folder's lock, and clear up what a crash has left;
/// 2. read the file into memory (`Reconciler+Reading.swift`);
/// 3. save memory, if that is asked for (`Reconciler+Saving.swift`);
/// 4. look after the files that saves have displaced (`DisplacedFiles`).
///
/// It exists only while a document is busy; an idle one keeps a `RestingFile`. It has no thread,
/// timer or file of its own, so a test can run it against a simulated disk. One pass runs at a time.
package final class Reconciler<Value: Equatable & Sendable> {
  let memory: Memory<Value>
  let file: LiveFile
  let displaced: DisplacedFiles
  let context: PassContext
  private var setAside: SetAsideEdits = SetAsideEdits()
  /// The temporary files that were there at the opening, until they have been dealt with.
  private var leftoversAtOpening: Set<BytePath> = []
  private var backoff: Backoff = Backoff(from: .milliseconds(250), upTo: .seconds(30))
  /// After a failure, nothing is written before this unless it is urgent.
  private var nextTry: Instant?
  /// The base that has lost a conflict in Syncthing, and until when its merge is waited for.
  var awaitedMerge: (base: Data, deadline: Instant)?

  var codec: Codec<Value> { memory.codec }
  var path: BytePath { file.path }

  package init(
    path: BytePath, memory: Memory<Value>, storage: any Storage, from resting: RestingFile,
    context: PassContext
  ) {
    self.memory = memory
    self.context = context
    file = LiveFile(
      path, storage: storage, from: resting, hasLines: memory.codec.hasLines, context: context
    ) { memory.noteConflict($0) }
    displaced = DisplacedFiles(of: file, merger: memory.codec, context: context)
  }

  /// What to keep in place of this object; nil while it is still needed.
  var resting: RestingFile? {
    let hasWork = !displaced.isEmpty || !setAside.isEmpty || !leftoversAtOpening.isEmpty
    return hasWork || nextTry != nil || memory.isDirty ? nil : file.resting
  }

  /// For a document that is being opened: takes over the edits that an earlier run could not save,
  /// and the temporary files that a crash may have left.
  package func takeOver(leftovers: Set<BytePath>) {
    leftoversAtOpening = leftovers
    setAside = SetAsideEdits(
      file.storage.claimUnsavedEdits { context.warn(DocwatchError(cannot: "open", path, $0)) })
  }

  func move(to path: BytePath, storage: any Storage) {
    file.move(to: path, storage: storage)
    memory.noteMove()
  }

  /// For a move that the app has made itself, and has told history of.
  func relocate(to path: BytePath, storage: any Storage, as relocation: Relocation<Value>) {
    if case .savedAs = relocation { finishDisplacedFiles() }
    file.relocate(to: path, storage: storage)
    if case .savedAs(let content, let snapshot) = relocation {
      file.startAfresh(from: content)
      memory.noteSavedElsewhere(snapshot)
    }
    memory.noteMove()
  }

  /// Late writes to the old file belong there, and not in the document's next one. What cannot be carried over
  /// now is left to recovery.
  private func finishDisplacedFiles() {
    defer { displaced.abandon() }
    while !displaced.isEmpty, let locked = try? lock(toWrite: true) {
      let isFollowed = (try? displaced.follow(in: locked, isFinal: true)) != nil
      locked.unlock()
      guard isFollowed, let next = displaced.nextLook else { return }
      context.clock.nap(until: next)
    }
  }

  package func pass(_ request: PassRequest<Value>) -> PassOutcome {
    EventLoop.assertIsNotCurrent()
    for hint in request.hints { file.note(hint) }
    memory.checkLookalikes()
    memory.mergeQueuedEdits(at: path, waitingForTurns: request.goal == .current)
    memory.updateConflicts(adding: request.conflicts, where: file.storage.conflictExists)
    if file.isDurable { memory.dropEditsThatChangeNothing() }

    let mayWrite = request.isUrgent || context.clock.now >= nextTry ?? .zero
    var outcome = PassOutcome()
    attempt(&outcome) { outcome in try reconcile(request, mayWrite: mayWrite, &outcome) }

    if outcome.isSaved, outcome.failure == nil, mayWrite, !codec.isReadOnly {
      memory.noteSaveFailure(nil)
    }
    if request.holdsEditsBack, !outcome.isSaved, outcome.failure == nil {
      attempt(&outcome) { outcome in
        if request.goal >= .secured { try setEditsAside() }
        outcome.isHeldBack = true
      }
    }
    if let failure = outcome.failure {
      if mayWrite { backOff(after: failure) }
      if request.goal >= .secured { outcome.failure = setEditsAsideAndExplain(failure) }
      if request.goal == .finished { displaced.abandon() }
    } else if mayWrite, outcome.isCurrent {
      stopBackingOff()
    }
    if request.goal == .finished { setAside.release() }
    let (result, nextLook) = file.endPass()
    outcome.result = result
    outcome.retry(at: nextLook)
    let now = context.clock.now
    if let nextTry, !mayWrite || nextTry > now {
      outcome.retry(at: nextTry)
    } else {
      outcome.retry(at: displaced.nextLook.map { max($0, now + .milliseconds(1)) })
    }
    outcome.isFollowing = !displaced.isEmpty
    return outcome
  }

  private func reconcile(
    _ request: PassRequest<Value>, mayWrite: Bool, _ outcome: inout PassOutcome
  )
    throws
  {
    let transactions = request.transactions.filter { $0.change != nil }
    let hasEdits = memory.isDirty || !file.isDurable || setAside.hasUnmerged
    // No debounce will come for what an earlier run or a failed write has left.
    let hasUnscheduledSave = !file.isDurable || !setAside.isEmpty
    let isSaveRequested =
      request.goal >= .saved && !request.skipsNewerEdits && (hasEdits || !transactions.isEmpty)
    let saves = mayWrite && !request.holdsEditsBack && (isSaveRequested || hasUnscheduledSave)
    let checksDisplacedFiles = mayWrite && !displaced.isEmpty
    let leftovers = leftoversAtOpening.union(saves ? request.leftovers : [])
    outcome.isSaved = request.skipsNewerEdits || (!hasEdits && transactions.isEmpty)
    // An edit that was set aside and then undone must not come back, even if the file is busy.
    if outcome.isSaved { try setAside.removeMerged() }

    let locked = try lock(toWrite: saves || checksDisplacedFiles || !leftovers.isEmpty)
    defer { locked.unlock() }
    attempt(&outcome) { outcome in
      recover(leftovers, in: locked)
      var disk = try catchUp(in: locked)
      outcome.isCurrent = true
      try setAside.mergeAll { try merge($0, isFileGone: disk.content == nil, in: locked) }
      guard saves else { return }
      while try !save(over: disk, in: locked, running: transactions) {
        disk = try catchUp(in: locked)
      }
      outcome.isSaved = true
      try setAside.removeMerged()
    }
    guard saves || checksDisplacedFiles, outcome.movedTo == nil else { return }
    attempt(&outcome) { _ in
      if try displaced.follow(in: locked, isFinal: request.goal == .finished) {
        _ = try catchUp(in: locked)
      }
    }
  }

  /// Runs one stage of a pass, and records why it stopped short.
  private func attempt(_ outcome: inout PassOutcome, _ stage: (inout PassOutcome) throws -> Void) {
    do {
      try stage(&outcome)
    } catch Interruption.wait(let until) {
      outcome.retry(at: until)
    } catch Interruption.lockAgain {
      outcome.retry(at: context.clock.now)
    } catch Interruption.moved(let destination) {
      outcome.movedTo = destination
    } catch Interruption.readFailed(let failure) {
      memory.noteReadFailure(failure)
      outcome.failure = outcome.failure ?? failure
    } catch {
      let failure = DocwatchError(cannot: "save", path, error)
      memory.noteSaveFailure(failure)
      outcome.failure = outcome.failure ?? failure
    }
  }

  private func lock(toWrite: Bool) throws -> any LockedFile {
    let attempt: LockAttempt
    do {
      attempt = try file.storage.acquire(toWrite: toWrite, limits: context.limits)
    } catch let refusal as Refusal where refusal.code == .busy {
      // Nothing can be written, but a document that is being opened still needs its value.
      if !memory.isLoaded, let unlocked = try file.storage.lock(.unlocked) {
        defer { unlocked.unlock() }
        _ = try catchUp(in: unlocked)
      }
      throw refusal
    } catch  where !toWrite || !memory.isLoaded || memory.readFailure != nil {
      throw Interruption.readFailed(DocwatchError(cannot: "read", path, error))
    }
    switch attempt {
    case .locked(let locked): return locked
    case .later(let delay): throw Interruption.wait(until: context.clock.now + delay)
    }
  }

  private func recover(_ leftovers: Set<BytePath>, in locked: any LockedFile) {
    leftoversAtOpening = []
    for leftover in leftovers {
      do {
        guard let copy = try locked.recover(leftover: leftover) else { continue }
        file.noteConflict(copy, holding: nil, from: nil)
      } catch {
        context.warn(DocwatchError(cannot: "recover", path.parent.appending(leftover), error))
      }
    }
  }

  private func backOff(after failure: DocwatchError) {
    // These last until the file or the value changes, and either brings a pass of its own.
    let lasting: [DocwatchError.Code] = [.undecodable, .unencodable, .tooLarge]
    let awaitsEvent = memory.readFailure == failure && failure.code != .system && !memory.isDirty
    if lasting.contains(failure.code) || awaitsEvent { return stopBackingOff() }
    nextTry = context.clock.now + backoff.nextDelay()
  }

  private func stopBackingOff() {
    backoff.reset()
    nextTry = nil
  }

  /// Puts memory in the state folder.
  private func setEditsAside() throws {
    let state = memory.snapshot
    guard state.isDirty else { return }
    // From the older base, the next open finds the conflict whose copy has not been written.
    let base = try state.losers.first.map { try encode($0.ancestor) } ?? file.base
    let latest = SetAsideEdits.Step(base: base, content: try encode(state.value))
    try setAside.supersede(with: [file.unsyncedSave, latest].compactMap { $0 }, in: file.storage)
  }

  /// Returns the failure, saying what became of the edit.
  private func setEditsAsideAndExplain(_ failure: DocwatchError) -> DocwatchError {
    guard memory.isDirty else { return failure }
    do {
      try setEditsAside()
      return failure.adding(
        "The edit is kept in the state folder, and the next open will merge it.")
    } catch {
      let reason = DocwatchError(cannot: "keep the edit of", path, error)
      return reason == failure ? failure : failure.adding(reason.description)
    }
  }
}
