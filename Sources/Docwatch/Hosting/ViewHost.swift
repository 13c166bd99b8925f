import DocwatchEngine
import DocwatchSystem
import Observation

/// Runs one view: it keeps the state of the view's updating properties, gives them the environment,
/// and evaluates the body again when something that it read has changed.
///
/// The view's documents and preferences are isolated to the executor, as by
/// ``DocumentHandle/isolated(to:)``.
///
/// It is the hook for a UI toolkit. Create and use it only where its executor runs. It stops when
/// it is released.
public final class ViewHost<View: HostedView> {
  /// The view with its properties attached. Call its actions on this copy.
  public private(set) var view: View

  private let environment: InjectedValues
  private let executor: HostExecutor
  private let render: (View.Body) -> Void
  private var states: [Any?] = []
  /// The request for an evaluation that is still valid.
  private var trigger: Trigger?
  private var isStopped: Bool = false

  /// Evaluates the body once before it returns.
  ///
  /// - Parameters:
  ///   - view: A struct.
  ///   - environment: The values for the view's wrappers, and for what its body calls.
  ///   - executor: Where later evaluations run.
  ///   - render: Given each result of the body.
  /// - Throws: ``MissingObjectError`` if the environment lacks an object that the view asks for.
  public init(
    _ view: View, environment: InjectedValues = .current, executor: HostExecutor,
    render: @escaping (View.Body) -> Void
  ) throws {
    self.view = view
    self.environment = environment
    self.executor = executor
    self.render = render
    try replaceView(with: view)
  }

  deinit {
    stop()
  }

  /// Takes a re-created view, which gets the state of the one before, and evaluates its body.
  public func replaceView(with view: View) throws {
    var (view, index) = (view, 0)
    try inEnvironment {
      try PropertyWalk.visit(&view) { property in
        guard var hosted = property as? any HostedProperty & UpdatingProperty else { return }
        if index == states.count { states.append(nil) }
        try hosted.attach(state: &states[index], environment: environment, executor: executor)
        property = hosted
        index += 1
      }
    }
    self.view = view
    evaluate()
  }

  /// Ends evaluations, and cancels what the view's loaders are doing.
  public func stop() {
    isStopped = true
    trigger?.cancel()
    for state in states { (state as? any HostBound)?.hostDidEnd() }
  }

  private func inEnvironment<Result>(_ operation: () throws -> Result) rethrows -> Result {
    try InjectedValues.with({ $0 = environment }, operation: operation)
  }

  private func evaluate() {
    if isStopped { return }
    self.trigger?.cancel()
    let trigger = Trigger(executor) { [weak self] in self?.evaluate() }
    self.trigger = trigger
    let log = ObservationSignal.Log()
    var view = view
    let body = inEnvironment {
      withObservationTracking {
        trigger.cancellation.noteRead()
        return log.recording {
          PropertyWalk.visit(&view) { $0.update() }
          self.view = view
          log.endPreparation()
          return view.body
        }
      } onChange: {
        trigger.fire()
      }
    }
    if log.isOutdated { trigger.fire() }
    inEnvironment { render(body) }
  }
}

/// Schedules one evaluation, however often it is fired. `action` is touched only on the executor,
/// which makes this `Sendable`.
private final class Trigger: @unchecked Sendable {
  private let executor: HostExecutor
  /// Observation forgets a tracking only when something that it covers has changed.
  let cancellation: ObservationSignal = ObservationSignal()
  private let isArmed: Guarded<Bool> = Guarded(true)
  private var action: (() -> Void)?

  init(_ executor: HostExecutor, action: @escaping () -> Void) {
    self.executor = executor
    self.action = action
  }

  func fire() {
    if disarm() { executor.queue.addReaction { self.action.take()?() } }
  }

  func cancel() {
    _ = disarm()
    action = nil
    cancellation.announce()
  }

  private func disarm() -> Bool {
    isArmed.withLock { isArmed in
      defer { isArmed = false }
      return isArmed
    }
  }
}
