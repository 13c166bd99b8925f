import DocwatchEngine
import DocwatchSystem

/// How far a ``Loader`` has come.
public enum LoadState<Value: Sendable>: Sendable {
  /// No load has started.
  case idle
  /// A load is under way.
  case loading
  /// The load has given this value.
  case loaded(Value)
  /// The load has thrown this error.
  case failed(any Error)

  /// The value, once it is loaded.
  public var value: Value? {
    if case .loaded(let value) = self { value } else { nil }
  }
}

/// Loads a value asynchronously for a view, with a dependency from the environment.
///
/// ```swift
/// @Loader(\.client, load: { try await $0.fetchNews() }) var news
/// ```
///
/// It loads once, however often the body runs. A new `id` cancels the load and starts another, and
/// the end of the host cancels it.
@propertyWrapper
public struct Loader<Value: Sendable>: UpdatingProperty, Sendable {
  private let id: any Hashable & Sendable
  private let load: @Sendable (InjectedValues) async throws -> Value
  private var scope: InjectedValues = .current
  private var progress: Progress = Progress()

  /// Describes the load.
  ///
  /// - Parameters:
  ///   - dependency: What to take from the environment.
  ///   - id: What is being loaded, if that can change.
  ///   - load: Does the work, in a task that has the view's environment.
  public init<Dependency: Sendable>(
    _ dependency: any KeyPath<InjectedValues, Dependency> & Sendable,
    id: some Hashable & Sendable = 0, load: @escaping @Sendable (Dependency) async throws -> Value
  ) {
    self.id = id
    self.load = { try await load($0[keyPath: dependency]) }
  }

  /// The state of the load.
  public var wrappedValue: LoadState<Value> {
    progress.signal.noteRead()
    return progress.state.withLock { $0.phase }
  }

  /// The loader itself, for ``reload()``.
  public var projectedValue: Loader<Value> { self }

  /// Starts the load, unless one for this `id` has been started.
  public func update() {
    let started = progress.state.withLock { $0.id }
    if started.map({ AnyHashable($0) }) != AnyHashable(id) { reload() }
  }

  /// Loads again, as after a failure. A load that is under way is cancelled.
  public func reload() {
    let environment = scope.overlaid(with: .current)
    progress.start(id) { [load] in
      try await InjectedValues.with(
        { $0 = environment }, operation: { try await load(environment) })
    }
  }

  private final class Progress: HostBound, Sendable {
    struct State {
      var phase: LoadState<Value> = .idle
      var id: (any Hashable & Sendable)?
      var task: Task<Void, Never>?
      /// Tells the latest load from those that were cancelled and have not noticed.
      var generation: Int = 0
      var hasEnded: Bool = false
    }

    let state: Guarded<State> = Guarded(State())
    let signal: ObservationSignal = ObservationSignal()

    deinit {
      hostDidEnd()
    }

    func start(_ id: any Hashable & Sendable, _ load: @escaping @Sendable () async throws -> Value)
    {
      let replaced: Task<Void, Never>?? = state.withLock { state in
        if state.hasEnded { return .none }
        let (earlier, generation) = (state.task, state.generation + 1)
        (state.phase, state.id, state.generation) = (.loading, id, generation)
        state.task = Task.detached { [weak self] in
          let phase: LoadState<Value>
          do {
            phase = .loaded(try await load())
          } catch {
            phase = .failed(error)
          }
          self?.finish(generation, as: phase)
        }
        return .some(earlier)
      }
      guard let replaced else { return }
      replaced?.cancel()
      signal.announce()
    }

    private func finish(_ generation: Int, as phase: LoadState<Value>) {
      let isLatest = state.withLock { state in
        guard state.generation == generation, !state.hasEnded else { return false }
        state.phase = phase
        return true
      }
      if isLatest { signal.announce() }
    }

    func hostDidEnd() {
      state.withLock { state in
        state.hasEnded = true
        return state.task
      }?.cancel()
    }
  }
}

extension Loader: HostedProperty {
  mutating func attach(state: inout Any?, environment: InjectedValues, executor: HostExecutor) {
    scope = scope.overlaid(with: environment)
    progress = state as? Progress ?? Progress()
    state = progress
  }
}
