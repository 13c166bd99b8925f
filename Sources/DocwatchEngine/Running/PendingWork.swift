import DocwatchSystem
import DocwatchWatcher

/// What a document's next pass is to do, when, and for whom.
///
/// Generic code on the way of each pass uses closures, since a key path there is built at each use.
struct PendingWork<Value> {
  typealias Completion = @Sendable (DocwatchError?) -> Void

  struct Waiter {
    var goal: Goal
    var transaction: Transaction<Value>?
    /// Whether the edits from before its call have been saved.
    var hasSaved: Bool = false
    var completion: Completion
  }

  /// The first load is the first pass.
  var isRunning: Bool = true
  var isPassDue: Bool = false
  /// When a pass must follow at the latest, if it is not due at once.
  var passBy: Instant?
  var alarm: Alarm?
  var request: PassRequest<Value> = PassRequest()
  var waiters: [Waiter] = []
  var isClosed: Bool = false
  var stopWatching: (@Sendable () -> Void)?

  /// How many ended passes are still telling their observers, and the barriers that wait for that.
  var publishers: Int = 0
  var heldBarriers: [() -> Void] = []

  mutating func add(_ hint: FileHint) {
    // The first tells since when; of the rest, the latest of each kind is enough.
    if let earlier = request.hints.dropFirst().firstIndex(where: { $0.writer == hint.writer }) {
      request.hints.remove(at: earlier)
    }
    request.hints.append(hint)
  }

  mutating func requirePass(by deadline: Instant?) {
    if let deadline { passBy = min(passBy ?? deadline, deadline) }
  }

  mutating func takePass() -> (request: PassRequest<Value>, waiters: [Waiter]) {
    defer { (request, waiters, isPassDue, passBy) = (PassRequest(), [], false, nil) }
    if waiters.isEmpty { return (request, waiters) }
    var request = request
    request.goal = waiters.map { $0.goal }.reduce(request.goal, max)
    request.isUrgent = request.isUrgent || waiters.contains { $0.goal >= .saved }
    request.transactions = waiters.compactMap { $0.transaction }
    let savers = waiters.filter { $0.goal >= .saved }
    request.holdsEdits = !savers.isEmpty && savers.allSatisfy { $0.hasSaved }
    return (request, waiters)
  }
}
