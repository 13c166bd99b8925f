import DocwatchEngine
import DocwatchFormats
import DocwatchSystem
import Observation

/// The preferences in one file, observable key by key.
///
/// The file holds only the values that differ from their defaults. A value of the wrong type falls
/// back on its default, shows in ``error``, and stays in the file.
public final class PreferenceStore<Values: Preferences>: Observable, Sendable {
  typealias File = PreferencesFile<Values>

  let document: DocumentHandle<File>
  let format: PreferencesFormat<Values>
  private let shown: ShownValue<File>

  /// The store of wrappers that name none: the environment's, or else the default container's.
  public static var `default`: PreferenceStore { chosen(in: .current) }

  static func chosen(in environment: InjectedValues) -> PreferenceStore {
    if let store = environment[object: PreferenceStore.self] { return store }
    guard let container = try? DocumentContainer.chosen(in: environment) else {
      return withoutContainer.store(or: PreferenceStore())
    }
    return container.preferenceStores.store(or: PreferenceStore(in: container))
  }

  /// Opens a store. Whatever goes wrong shows in ``status`` and ``error``.
  ///
  /// - Parameters:
  ///   - path: The file's path within the container.
  ///   - container: The container; nil for ``DocumentContainer/default``.
  public init(_ path: String = Values.fileName, in container: DocumentContainer? = nil) {
    format = PreferencesFormat(Values.format, defaults: Values())
    document =
      Document(wrappedValue: File(Values()), path, in: container, format: format).projectedValue
    shown = ShownValue(of: document.shown)
  }

  private init(_ document: DocumentHandle<File>, format: PreferencesFormat<Values>) {
    self.format = format
    self.document = document
    shown = ShownValue(of: document.shown)
  }

  /// A store whose values hold still on an executor, as with ``DocumentHandle/isolated(to:)``. Its
  /// observers hear of other programs' changes there.
  public func isolated(to executor: HostExecutor) -> PreferenceStore {
    let document = document.isolated(to: executor)
    if document === self.document { return self }
    return executor.queue.isolated.object(for: document) {
      PreferenceStore(document, format: format)
    }
  }

  /// One preference. A change in place is atomic.
  public subscript<Value: Equatable & Sendable>(keyPath: WritableKeyPath<Values, Value>) -> Value {
    get { binding(keyPath).wrappedValue }
    set { binding(keyPath).wrappedValue = newValue }
    _modify { yield &binding(keyPath).wrappedValue }
  }

  /// A binding to one preference.
  public func binding<Value: Equatable & Sendable>(_ keyPath: WritableKeyPath<Values, Value>)
    -> DocumentBinding<Value>
  {
    DocumentBinding(source(for: keyPath))
  }

  /// Puts one preference back to its default. If that is a change, its entry leaves the file.
  public func reset<Value: Equatable & Sendable>(_ keyPath: WritableKeyPath<Values, Value>) {
    self[keyPath] = Values()[keyPath: keyPath]
  }

  /// Puts every preference back to its default, and takes mistyped ones out of the file too.
  public func resetAll() {
    document.value = File(Values())
    shown.refresh()
  }

  /// Saves now, durably.
  public func save() async throws {
    try await document.save()
  }

  /// How the preferences stand to the file.
  public var status: DocumentStatus { document.status }

  /// Why the file cannot be read or saved, or else which of its values are not being used.
  public var error: DocwatchError? {
    if let error = document.error { return error }
    let problems = document.value.mistakes.map(\.problem)
    if problems.isEmpty { return nil }
    return DocwatchError(
      .undecodable, cannot: "use all of", BytePath(document.path), problems.joined(separator: " "))
  }

  /// The keys in the file that the type does not know, if its format's options ask to be warned of them.
  public var warnings: [DocwatchError] { document.warnings }

  func source<Value: Equatable & Sendable>(for keyPath: WritableKeyPath<Values, Value>)
    -> BindingSource<Value>
  {
    // Only a path of stored properties is safe to follow through any values. A subscript can trap.
    guard MemoryLayout<Values>.offset(of: keyPath) != nil else {
      return source(observedThrough: shown.slot(at: \File.values).signal).part(at: keyPath)
    }
    let slot = shown.slot(at: (\File.values).appending(path: keyPath))
    var source = source(observedThrough: slot.signal).part(at: keyPath)
    source.get = { self.shown.value(in: slot) }
    // A key path is immutable.
    nonisolated(unsafe) let path = keyPath
    source.assign = { value in
      self.document.shown.beginEdit()
      var file = self.document.shown.untrackedValue
      // `changing` does the same then, but adds a tenth to the time.
      if file.mistakes.isEmpty {
        file.values[keyPath: path] = value
      } else {
        var values = file.values
        values[keyPath: path] = value
        file = self.format.changing(file, to: values)
      }
      self.document.commit(file)
      self.shown.refresh()
    }
    return source
  }

  private func source(observedThrough signal: ObservationSignal) -> BindingSource<Values> {
    let file = document.source {
      signal.noteRead()
      return self.shown.value
    }
    var whole = file.part(
      read: { $0.values },
      write: { [format] file, values in
        file = format.changing(file, to: values)
        return true
      })
    // Each write has to come through here, even that of an element which has moved.
    whole.route = nil
    whole.begin = { [begin = whole.begin] in
      let (values, commit) = begin()
      let commitAndRefresh: (Values?) -> Void = { edited in
        commit(edited)
        self.shown.refresh()
      }
      return (values, commitAndRefresh)
    }
    return whole
  }
}

/// The stores that wrappers share, one for each type of preferences.
struct PreferenceStores: Sendable {
  private let stores: Guarded<[ObjectIdentifier: AnyObject]> = Guarded([:])

  func store<Values>(or make: @autoclosure () -> PreferenceStore<Values>) -> PreferenceStore<Values>
  {
    stores.withLock { stores in
      let store = stores[ObjectIdentifier(Values.self)] as? PreferenceStore<Values> ?? make()
      stores[ObjectIdentifier(Values.self)] = store
      return store
    }
  }
}

/// For a process that has no default container. Its preferences live in memory, and show why.
private let withoutContainer: PreferenceStores = PreferenceStores()
