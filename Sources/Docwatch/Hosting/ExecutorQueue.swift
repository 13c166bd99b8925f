import DocwatchSystem

/// The work that waits for one executor. A turn first gives isolated handles their new values, and then
/// runs what depends on those. So a burst of changes to several documents is one evaluation of a view.
final class ExecutorQueue: Sendable {
  typealias Work = @Sendable () -> Void

  private struct State {
    var updates: [ObjectIdentifier: Work] = [:]
    var reactions: [Work] = []
    var isScheduled: Bool = false
  }

  private static let longestWait: Duration = .seconds(1)

  /// The isolated handles and preference stores of this executor.
  let isolated: WeakCache = WeakCache()
  private let isActor: Bool
  private let schedule: @Sendable (@escaping Work) -> Void
  private let state: Guarded<State> = Guarded(State())

  init(isActor: Bool, _ schedule: @escaping @Sendable (@escaping Work) -> Void) {
    self.isActor = isActor
    self.schedule = schedule
  }

  /// Takes the place of one that the same owner has waiting.
  func addUpdate(of owner: AnyObject, _ work: @escaping Work) {
    add { $0.updates[ObjectIdentifier(owner)] = work }
  }

  func addReaction(_ work: @escaping Work) {
    add { $0.reactions.append(work) }
  }

  /// Returns after the work added so far, on an actor. Any other executor may be a test's, or a loop that has
  /// ended, and is not waited for.
  ///
  /// An actor's thread can be blocked too, even by waiting for this very call, so the wait has a limit. A
  /// caller on that actor then resumes behind the work all the same.
  func finishTurn() async {
    guard isActor, let loop = try? EventLoop.shared() else { return }
    await withCheckedContinuation { (continuation: CheckedContinuation<Void, Never>) in
      let waiting = Guarded(Optional(continuation))
      let resume: Work = { waiting.withLock { $0.take() }?.resume() }
      let alarm = loop.schedule(at: loop.now + Self.longestWait, resume)
      addReaction {
        loop.cancel(alarm)
        resume()
      }
    }
  }

  private func add(_ change: (inout State) -> Void) {
    let isFirst = state.withLock { state in
      change(&state)
      defer { state.isScheduled = true }
      return !state.isScheduled
    }
    if isFirst { schedule(runTurn) }
  }

  @Sendable private func runTurn() {
    // The second round is for what came during the first, whose reactions are about to run.
    var reactions: [Work] = []
    for isLast in [false, true] {
      let updates = state.withLock { state in
        defer { state.updates = [:] }
        if isLast {
          swap(&reactions, &state.reactions)
          state.isScheduled = false
        }
        return state.updates
      }
      for update in updates.values { update() }
    }
    for reaction in reactions { reaction() }
  }
}
