@_exported import DocwatchEngine
@_exported import DocwatchFormats
@_exported import DocwatchHistory
import DocwatchSystem
@_exported import DocwatchWatcher
import FoundationEssentials

/// A file as a variable. Edits are visible at once and saved shortly after; what other programs
/// write to the file shows up in the value.
///
/// ```swift
/// struct Editor {
///   @Document("notes.md") var notes
///   @Document("todo.json") var todo = TodoList()
/// }
/// ```
///
/// The initial value is the default, shown while there is no file. `$notes` is the
/// ``DocumentHandle``. A wrapper cannot throw, so whatever goes wrong is in the handle's `status`
/// and `error`.
@propertyWrapper
public struct Document<Value: Equatable & Sendable>: UpdatingProperty, Sendable {
  /// All of a wrapper is in one object, since each use of a wrapper may copy it.
  private final class Link: Sendable {
    typealias Open = @Sendable (Result<DocumentContainer, any Error>) -> DocumentHandle<Value>

    let path: String
    let container: DocumentContainer?
    let scope: InjectedValues
    let executor: HostExecutor?
    let opened: FirstUse
    let open: Open

    init(
      _ path: String, in container: DocumentContainer?, scope: InjectedValues,
      isolatedTo executor: HostExecutor?, opened: FirstUse, open: @escaping Open
    ) {
      (self.path, self.container, self.scope) = (path, container, scope)
      (self.executor, self.opened, self.open) = (executor, opened, open)
    }

    @inline(never) func openInScope() -> DocumentHandle<Value> {
      let handle = open(Result { try container ?? .chosen(in: scope.overlaid(with: .current)) })
      return executor.map(handle.isolated) ?? handle
    }
  }

  private var link: Link

  /// The handle, which all wrappers of one path share. The file is read at the first use.
  public var projectedValue: DocumentHandle<Value> {
    link.opened.object { link.openInScope() }
  }

  /// The value. A change in place, such as `+=`, is atomic.
  public var wrappedValue: Value {
    get { projectedValue.value }
    nonmutating set { projectedValue.value = newValue }
    nonmutating _modify { yield &projectedValue.value }
  }

  /// Opens a document in the given format.
  ///
  /// - Parameters:
  ///   - wrappedValue: The value while there is no file.
  ///   - path: The file's path within the container.
  ///   - container: The container; nil for ``DocumentContainer/default``.
  ///   - format: How the value is stored.
  ///   - onConflict: What to do when edits overlap.
  ///   - whenMissing: What to show when the file is deleted.
  public init(
    wrappedValue: Value, _ path: String, in container: DocumentContainer? = nil,
    format: some DocumentFormat<Value>, onConflict: ConflictPolicy<Value> = .keepBoth,
    whenMissing: MissingFilePolicy = .useDefault
  ) {
    self.init(
      wrappedValue: wrappedValue, path, in: container, format: format, onConflict: onConflict,
      whenMissing: whenMissing, mode: nil, validate: nil)
  }

  /// Opens a document with a mode or a validation, as
  /// ``DocumentContainer/open(_:default:format:onConflict:whenMissing:mode:validate:)`` does, or one that
  /// is ``DocumentHandle/isolated(to:)`` an executor. In a ``ViewHost`` it is always isolated to the host's.
  public init(
    wrappedValue: Value, _ path: String, in container: DocumentContainer? = nil,
    format: some DocumentFormat<Value>, onConflict: ConflictPolicy<Value> = .keepBoth,
    whenMissing: MissingFilePolicy = .useDefault, mode: UInt32? = nil,
    validate: (@Sendable (Value) throws -> Void)? = nil, isolatedTo executor: HostExecutor? = nil
  ) {
    self.init(
      wrappedValue, path, in: container, isolatedTo: executor,
      codec: Codec(
        format: format, default: wrappedValue, onConflict: onConflict, whenMissing: whenMissing,
        validate: validate, permissions: mode))
  }

  private init(
    _ wrappedValue: Value, _ path: String, in container: DocumentContainer?,
    isolatedTo executor: HostExecutor?, codec: Codec<Value>
  ) {
    link = Link(path, in: container, scope: .current, isolatedTo: executor, opened: FirstUse()) {
      container in
      do {
        return try container.get().handle(path, initial: wrappedValue, codec: codec)
      } catch {
        let failure = DocwatchError(cannot: "open", BytePath(path), error)
        return DocumentHandle(failure: failure, value: wrappedValue, codec: codec)
      }
    }
  }
}

extension Document: HostedProperty {
  private struct Kept {
    let path: BytePath
    let container: DocumentContainer?
    let opened: FirstUse
  }

  /// The host keeps the document open, for as long as the view asks for the same one.
  mutating func attach(state: inout Any?, environment: InjectedValues, executor: HostExecutor) {
    let scope = link.scope.overlaid(with: environment)
    let fresh = Kept(
      path: BytePath(link.path), container: link.container ?? scope.container, opened: FirstUse())
    let kept = (state as? Kept).flatMap {
      $0.path == fresh.path && $0.container === fresh.container ? $0 : nil
    }
    state = kept ?? fresh
    link = Link(
      link.path, in: link.container, scope: scope, isolatedTo: executor,
      opened: (kept ?? fresh).opened, open: link.open)
  }
}

extension Document where Value == String {
  /// Opens a text file whose default is the empty string.
  public init(
    _ path: String, in container: DocumentContainer? = nil,
    onConflict: ConflictPolicy<String> = .keepBoth, whenMissing: MissingFilePolicy = .useDefault
  ) {
    self.init(
      wrappedValue: "", path, in: container, onConflict: onConflict, whenMissing: whenMissing)
  }

  /// The same, ``DocumentHandle/isolated(to:)`` an executor.
  public init(
    _ path: String, in container: DocumentContainer? = nil,
    onConflict: ConflictPolicy<String> = .keepBoth, whenMissing: MissingFilePolicy = .useDefault,
    isolatedTo executor: HostExecutor
  ) {
    self.init(
      wrappedValue: "", path, in: container, format: .text, onConflict: onConflict,
      whenMissing: whenMissing, isolatedTo: executor)
  }

  /// Opens a text file.
  public init(
    wrappedValue: String, _ path: String, in container: DocumentContainer? = nil,
    onConflict: ConflictPolicy<String> = .keepBoth, whenMissing: MissingFilePolicy = .useDefault
  ) {
    self.init(
      wrappedValue: wrappedValue, path, in: container, format: .text, onConflict: onConflict,
      whenMissing: whenMissing)
  }
}

extension Document where Value == Data {
  /// Opens a file as bytes.
  public init(
    wrappedValue: Data, _ path: String, in container: DocumentContainer? = nil,
    onConflict: ConflictPolicy<Data> = .keepBoth, whenMissing: MissingFilePolicy = .useDefault
  ) {
    self.init(
      wrappedValue: wrappedValue, path, in: container, format: .data, onConflict: onConflict,
      whenMissing: whenMissing)
  }
}

extension Document where Value: Codable {
  /// Opens a JSON file.
  public init(
    wrappedValue: Value, _ path: String, in container: DocumentContainer? = nil,
    onConflict: ConflictPolicy<Value> = .keepBoth, whenMissing: MissingFilePolicy = .useDefault
  ) {
    self.init(
      wrappedValue: wrappedValue, path, in: container, format: JSONFormat(), onConflict: onConflict,
      whenMissing: whenMissing)
  }

  /// Opens a document with a mode, a validation or an executor, in the value's usual format: text for a `String`,
  /// bytes for `Data`, and else JSON.
  public init(
    wrappedValue: Value, _ path: String, in container: DocumentContainer? = nil,
    onConflict: ConflictPolicy<Value> = .keepBoth, whenMissing: MissingFilePolicy = .useDefault,
    mode: UInt32? = nil, validate: (@Sendable (Value) throws -> Void)? = nil,
    isolatedTo executor: HostExecutor? = nil
  ) {
    self.init(
      wrappedValue, path, in: container, isolatedTo: executor,
      codec: Codec(
        format: usualFormat(of: Value.self), default: wrappedValue, onConflict: onConflict,
        whenMissing: whenMissing, validate: validate, permissions: mode))
  }
}
