import DocwatchEngine
import DocwatchSystem

/// Remembers which store a ``Preference`` last found, since finding it costs many times a read.
final class PreferenceLink<Value>: Sendable {
  final class Target: Sendable {
    let source: BindingSource<Value>
    /// The `InjectedValues.epoch` at which it was found.
    fileprivate let epoch: Int

    fileprivate init(_ source: BindingSource<Value>, epoch: Int) {
      (self.source, self.epoch) = (source, epoch)
    }
  }

  private let find: @Sendable (InjectedValues) -> BindingSource<Value>
  private let scope: InjectedValues
  /// Whether the environment has no say in which store it is.
  private let isFixed: Bool
  private let last: Guarded<Target?> = Guarded(nil)

  init(
    scope: InjectedValues, isFixed: Bool,
    find: @escaping @Sendable (InjectedValues) -> BindingSource<Value>
  ) {
    (self.scope, self.isFixed, self.find) = (scope, isFixed, find)
  }

  func overlaid(with environment: InjectedValues) -> PreferenceLink {
    isFixed
      ? self : PreferenceLink(scope: scope.overlaid(with: environment), isFixed: false, find: find)
  }

  var target: Target {
    let epoch = isFixed ? 0 : InjectedValues.epoch
    let isScoped = !isFixed && !InjectedValues.current.isEmpty
    if !isScoped, let known = last.withLock({ $0 }), known.epoch == epoch { return known }
    return search(at: epoch, remembering: !isScoped)
  }

  @inline(never) private func search(at epoch: Int, remembering: Bool) -> Target {
    let found = Target(find(scope.overlaid(with: .current)), epoch: epoch)
    // The one before is let go of outside the lock.
    var other: Target? = found
    if remembering { last.withLock { swap(&$0, &other) } }
    return found
  }
}
