import DocwatchEngine
import DocwatchFormats

/// An app's preferences, with their defaults.
///
/// ```swift
/// struct Settings: Preferences {
///   var fontSize = 13
///   var theme = "light"
/// }
/// ```
public protocol Preferences: Codable, Equatable, Sendable {
  /// The defaults.
  init()
  /// The file's path within the container. The default is `preferences.json`, or has the
  /// extension of another ``format``.
  static var fileName: String { get }
  /// How the file is written. The default is JSON.
  static var format: KeyedFormat<Self> { get }
}

extension Preferences {
  /// `preferences`, with the format's extension.
  public static var fileName: String { "preferences." + format.fileExtension }
  /// JSON.
  public static var format: KeyedFormat<Self> { .json() }
}

/// One preference as a variable, in any type. Its observers hear only of changes to this key.
///
/// ```swift
/// @Preference(\Settings.fontSize) var fontSize
/// ```
@propertyWrapper
public struct Preference<Value: Equatable & Sendable>: UpdatingProperty, Sendable {
  private var link: PreferenceLink<Value>

  /// Names the preference.
  ///
  /// - Parameters:
  ///   - keyPath: The key.
  ///   - store: The store; nil for the environment's, at the time of each use.
  public init<Values: Preferences>(
    _ keyPath: WritableKeyPath<Values, Value>, store: PreferenceStore<Values>? = nil
  ) {
    self.init(keyPath, store: store, isolatedTo: nil)
  }

  /// The same with a value that holds still on an executor, as with ``DocumentHandle/isolated(to:)``. In a
  /// ``ViewHost`` it always does so on the host's.
  public init<Values: Preferences>(
    _ keyPath: WritableKeyPath<Values, Value>, store: PreferenceStore<Values>? = nil,
    isolatedTo executor: HostExecutor?
  ) {
    // A key path is immutable.
    nonisolated(unsafe) let keyPath = keyPath
    link = PreferenceLink(
      scope: .current, isFixed: store != nil, isolation: executor.map(PreferenceIsolation.init)
    ) { scope, isolation in
      let shared = store ?? .chosen(in: scope)
      return (isolation?.store(for: shared) ?? shared).source(for: keyPath)
    }
  }

  /// The value. A change in place is atomic.
  public var wrappedValue: Value {
    get { link.target.source.get() }
    nonmutating set { link.target.set(newValue) }
    nonmutating _modify { yield &projectedValue.wrappedValue }
  }

  /// A binding to the value.
  public var projectedValue: DocumentBinding<Value> {
    DocumentBinding(link.target.source)
  }
}

extension Preference: HostedProperty {
  mutating func attach(state: inout Any?, environment: InjectedValues, executor: HostExecutor) {
    let isolation = state as? PreferenceIsolation ?? PreferenceIsolation(executor)
    state = isolation
    link = link.overlaid(with: environment, isolation: isolation)
  }
}

extension InjectedValues {
  /// Makes `store` the one for every ``Preference`` of its type that names none.
  public mutating func use<Values>(_ store: PreferenceStore<Values>) {
    self[object: PreferenceStore<Values>.self] = store
  }
}
