import DocwatchStorage
import DocwatchSystem

/// What a busy document's next pass is to do, when, and for whom. An idle document has none. The
/// lock of its document guards it.
///
/// Generic code on the way of each pass uses closures, since a key path there is built at each use.
final class PendingWork<Value: Equatable & Sendable> {
  struct Waiter {
    var goal: Goal
    var transaction: Transaction<Value>?
    /// Whether the app has asked to save this very document.
    var isRequested: Bool = false
    /// Whether the edits from before its call have been saved.
    var hasSaved: Bool = false
    var completion: @Sendable (DocwatchError?) -> Void
  }

  enum Phase {
    /// The first pass is to come, or under way. The thread that makes it holds this lock, for which
    /// all others who open the document wait; the value says whether it has been made.
    case loading(Guarded<Bool>)
    case running
    /// No pass is under way. The alarm, if there is one, starts the next.
    case waiting(Alarm?)
  }

  var phase: Phase
  /// Nil while a `RestingFile` is enough. Only the thread that makes a pass uses it.
  var reconciler: Reconciler<Value>?
  var isPassDue: Bool = false
  /// When a pass must follow at the latest, if it is not due at once.
  private(set) var passBy: Instant?
  var request: PassRequest<Value> = PassRequest()
  var waiters: [Waiter] = []

  /// How many ended passes are still telling their observers, and the barriers that wait for that.
  var publishers: Int = 0
  var heldBarriers: [() -> Void] = []

  /// How many callers keep passes from starting, and those who wait for the running one to end.
  var pauseCount: Int = 0
  var pausers: [@Sendable () -> Void] = []
  /// How the document's path has changed since the last pass.
  var relocations: [Relocation<Value>] = []

  init(_ phase: Phase) {
    self.phase = phase
  }

  /// Whether the document can do without this object.
  var isEmpty: Bool {
    guard case .waiting(nil) = phase else { return false }
    return reconciler == nil && waiters.isEmpty && publishers == 0 && request.goal == .current
      && request.leftovers.isEmpty && pauseCount == 0 && relocations.isEmpty
  }

  func add(_ hint: FileHint) {
    // The first tells since when; of the rest, the latest of each kind is enough.
    if let earlier = request.hints.dropFirst().firstIndex(where: { $0.writer == hint.writer }) {
      request.hints.remove(at: earlier)
    }
    request.hints.append(hint)
  }

  func requirePass(by deadline: Instant?) {
    if let deadline { passBy = min(passBy ?? deadline, deadline) }
  }

  /// Hands over the work for one pass. Leftovers stay listed until their files are gone.
  func takePass(saving: ContainerOptions.Saving) -> (request: PassRequest<Value>, waiters: [Waiter])
  {
    var taken = (request: request, waiters: waiters)
    taken.request.holdsEditsBack = saving == .onRequest && !waiters.contains { $0.isRequested }
    request = PassRequest()
    request.leftovers = taken.request.leftovers
    waiters = []
    isPassDue = false
    passBy = nil
    if taken.waiters.isEmpty { return taken }

    let savers = taken.waiters.filter { $0.goal >= .saved }
    taken.request.goal = savers.map { $0.goal }.reduce(taken.request.goal, max)
    taken.request.isUrgent = taken.request.isUrgent || !savers.isEmpty
    taken.request.transactions = savers.compactMap { $0.transaction }
    taken.request.skipsNewerEdits = !savers.isEmpty && savers.allSatisfy { $0.hasSaved }
    return taken
  }
}
