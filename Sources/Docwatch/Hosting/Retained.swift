import DocwatchEngine
import DocwatchSystem

/// State of a view that outlives the view's struct: a value, or an object that is made once.
///
/// The initial value is made at the first use, and not again for a re-created view. Outside a host,
/// the state lasts as long as the wrapper and its copies.
@propertyWrapper
public struct Retained<Value>: UpdatingProperty {
  /// `editLock` guards the making of the value and `value` the rest, which makes it `Sendable` for
  /// a value that is.
  fileprivate final class Cell: @unchecked Sendable {
    let make: () -> Value
    /// The host's, for a value that is first used by an action and not by the body.
    let environment: Guarded<InjectedValues> = Guarded(.current)
    private let value: Guarded<Value?> = Guarded(nil)
    private let editLock: EditLock = EditLock()
    private let signal: ObservationSignal = ObservationSignal()

    init(_ make: @escaping () -> Value) {
      self.make = make
    }

    func read() -> Value {
      signal.noteRead()
      if let value = value.withLock({ $0 }) { return value }
      let (value, commit) = begin()
      commit(nil)
      return value
    }

    func begin() -> BindingSource<Value>.Edit {
      editLock.lock()
      let old = value.withLock { $0 } ?? makeValue()
      value.withLock { $0 = old }
      let commit: (Value?) -> Void = { [self] edited in
        if let edited { value.withLock { $0 = edited } }
        editLock.unlock()
        // Otherwise a view that sets the same value in each `update()` would never rest.
        if let edited, areEqual(old, edited) != true { signal.announce() }
      }
      return (old, commit)
    }

    private func makeValue() -> Value {
      let scope = environment.withLock { $0 }
      return InjectedValues.with({ $0 = scope.overlaid(with: $0) }, operation: make)
    }
  }

  private var cell: Cell
  private var isAttached: Bool = false

  /// Creates the state.
  public init(wrappedValue: @autoclosure @escaping () -> Value) {
    cell = Cell(wrappedValue)
  }

  /// The value. A change in place is atomic.
  public var wrappedValue: Value {
    get { cell.read() }
    nonmutating set { cell.begin().commit(newValue) }
    nonmutating _modify {
      var (value, commit) = cell.begin()
      defer { commit(value) }
      yield &value
    }
  }

  /// A binding to the value.
  public var projectedValue: DocumentBinding<Value> {
    DocumentBinding(
      BindingSource(get: { [cell] in cell.read() }, begin: { [cell] in cell.begin() }))
  }
}

extension Retained: Sendable where Value: Sendable {}

extension Retained: HostedProperty {
  mutating func attach(state: inout Any?, environment: InjectedValues, executor: HostExecutor) {
    // A view taken from one host must not share its state with the next.
    cell = state as? Cell ?? (isAttached ? Cell(cell.make) : cell)
    cell.environment.withLock { $0 = $0.overlaid(with: environment) }
    isAttached = true
    state = cell
  }
}
