import DocwatchEngine
import DocwatchSystem
import Synchronization

/// Names a value in the environment, and gives its default.
///
/// ```swift
/// private struct ClientKey: InjectedKey { static let defaultValue = Client() }
/// extension InjectedValues {
///   var client: Client {
///     get { self[ClientKey.self] }
///     set { self[ClientKey.self] = newValue }
///   }
/// }
/// ```
public protocol InjectedKey {
  /// The type of the value.
  associatedtype Value: Sendable
  /// The value where none has been set.
  static var defaultValue: Value { get }
}

/// An environment: values by key, and objects by type. What it does not set comes from ``global``,
/// and then from the key's default.
public struct InjectedValues: Sendable {
  private enum Slot: Hashable {
    case key(ObjectIdentifier)
    case object(ObjectIdentifier)
  }

  @TaskLocal private static var scoped: InjectedValues = InjectedValues()
  private static let shared: Guarded<InjectedValues> = Guarded(InjectedValues())
  private static let editLock: EditLock = EditLock()
  private static let changes: Atomic<Int> = Atomic(0)

  private var storage: [Slot: any Sendable] = [:]

  /// Creates an environment that sets nothing.
  public init() {}

  /// What the enclosing calls of `with` have set.
  public static var current: InjectedValues { scoped }

  /// The values for the whole process.
  public static var global: InjectedValues {
    get { shared.withLock { $0 } }
    _modify {
      editLock.lock()
      var values = shared.withLock { $0 }
      defer {
        shared.withLock { swap(&$0, &values) }
        noteNewDefaults()
        editLock.unlock()
      }
      yield &values
    }
  }

  /// Runs `operation` with changed values. They reach its child tasks, and stay with the wrappers
  /// that it creates.
  public static func with<Result>(
    _ change: (inout InjectedValues) throws -> Void, operation: () throws -> Result
  ) rethrows -> Result {
    var values = current
    try change(&values)
    return try $scoped.withValue(values, operation: operation)
  }

  /// Runs an asynchronous `operation` with changed values.
  public nonisolated(nonsending) static func with<Result>(
    _ change: (inout InjectedValues) throws -> Void,
    operation: nonisolated(nonsending) () async throws -> Result
  ) async rethrows -> Result {
    var values = current
    try change(&values)
    return try await $scoped.withValue(values) { try await operation() }
  }

  /// The value for a key.
  public subscript<Key: InjectedKey>(key: Key.Type) -> Key.Value {
    get { find(.key(ObjectIdentifier(key)), as: Key.Value.self) ?? Key.defaultValue }
    set { storage[.key(ObjectIdentifier(key))] = Stored(value: newValue) }
  }

  /// The object that was supplied for a type.
  public subscript<Object: AnyObject & Sendable>(object type: Object.Type) -> Object? {
    get { find(.object(ObjectIdentifier(type)), as: Object.self) }
    set { storage[.object(ObjectIdentifier(type))] = newValue.map(Stored.init) }
  }

  /// The container for wrappers that name none; nil for the app's own.
  public var container: DocumentContainer? {
    get { self[object: DocumentContainer.self] }
    set { self[object: DocumentContainer.self] = newValue }
  }

  /// Keeps a value that was set to nil apart from one that was not set.
  private struct Stored<Value: Sendable>: Sendable {
    let value: Value
  }

  private func find<Value: Sendable>(_ slot: Slot, as type: Value.Type) -> Value? {
    ((storage[slot] ?? Self.global.storage[slot]) as? Stored<Value>)?.value
  }

  var isEmpty: Bool { storage.isEmpty }

  /// Moves whenever what an environment does not set may have changed.
  static var epoch: Int { changes.load(ordering: .acquiring) }

  /// Called after ``global`` has changed, or a container that may be the default has closed.
  static func noteNewDefaults() {
    changes.wrappingAdd(1, ordering: .releasing)
  }

  func overlaid(with other: InjectedValues) -> InjectedValues {
    var values = self
    values.storage.merge(other.storage) { _, later in later }
    return values
  }
}
