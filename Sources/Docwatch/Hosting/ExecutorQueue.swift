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

  /// The isolated handles and preference stores of this executor.
  let isolated: Companions = Companions()
  private let runsUnattended: Bool
  private let schedule: @Sendable (@escaping Work) -> Void
  private let state: Guarded<State> = Guarded(State())

  /// `runsUnattended` says that a turn is sure to come while a task waits for it. A test's executor, or a
  /// toolkit's loop that has ended, may never give one.
  init(runsUnattended: Bool, _ schedule: @escaping @Sendable (@escaping Work) -> Void) {
    self.runsUnattended = runsUnattended
    self.schedule = schedule
  }

  /// Takes the place of one that the same owner has waiting.
  func addUpdate(of owner: AnyObject, _ work: @escaping Work) {
    add { $0.updates[ObjectIdentifier(owner)] = work }
  }

  func addReaction(_ work: @escaping Work) {
    add { $0.reactions.append(work) }
  }

  /// Returns after the work added so far, or at once if the executor cannot be waited for.
  func finishTurn() async {
    guard runsUnattended else { return }
    await withCheckedContinuation { continuation in addReaction { continuation.resume() } }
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
