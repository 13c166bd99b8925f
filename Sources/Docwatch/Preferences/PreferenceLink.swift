import DocwatchEngine
import DocwatchSystem

/// Remembers which store a ``Preference`` last found, since finding it costs many times a read.
final class PreferenceLink<Value>: Sendable {
  final class Target: Sendable {
    let source: BindingSource<Value>
    /// The source's, so that an assignment need not copy all of that.
    let set: @Sendable (Value) -> Void
    /// The `InjectedValues.epoch` at which it was found.
    fileprivate let epoch: Int

    fileprivate init(_ source: BindingSource<Value>, epoch: Int) {
      (self.source, set, self.epoch) = (source, source.set, epoch)
    }
  }

  typealias Find = @Sendable (InjectedValues, PreferenceIsolation?) -> BindingSource<Value>

  private let find: Find
  private let scope: InjectedValues
  /// Whether the environment has no say in which store it is.
  private let isFixed: Bool
  private let isolation: PreferenceIsolation?
  private let last: Guarded<Target?> = Guarded(nil)

  init(scope: InjectedValues, isFixed: Bool, isolation: PreferenceIsolation?, find: @escaping Find)
  {
    (self.scope, self.isFixed, self.isolation, self.find) = (scope, isFixed, isolation, find)
  }

  func overlaid(with environment: InjectedValues, isolation: PreferenceIsolation) -> PreferenceLink
  {
    PreferenceLink(
      scope: scope.overlaid(with: environment), isFixed: isFixed, isolation: isolation, find: find)
  }

  var target: Target {
    let epoch = isFixed ? 0 : InjectedValues.epoch
    let isScoped = !isFixed && !InjectedValues.current.isEmpty
    if !isScoped, let known = last.withLock({ $0 }), known.epoch == epoch { return known }
    return search(at: epoch, remembering: !isScoped)
  }

  @inline(never) private func search(at epoch: Int, remembering: Bool) -> Target {
    let found = Target(find(scope.overlaid(with: .current), isolation), epoch: epoch)
    // The one before is let go of outside the lock.
    var other: Target? = found
    if remembering { last.withLock { swap(&$0, &other) } }
    return found
  }
}

/// The executor of a ``Preference``, and its last isolated store, which nothing else may be holding.
final class PreferenceIsolation: Sendable {
  private let executor: HostExecutor
  private let last: Guarded<(any AnyObject & Sendable)?> = Guarded(nil)

  init(_ executor: HostExecutor) {
    self.executor = executor
  }

  func store<Values>(for shared: PreferenceStore<Values>) -> PreferenceStore<Values> {
    let store = shared.isolated(to: executor)
    // The one before is let go of outside the lock.
    _ = last.withLock { exchange(&$0, with: store) }
    return store
  }
}
