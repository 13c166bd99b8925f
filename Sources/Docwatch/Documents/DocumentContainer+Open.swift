import DocwatchEngine
import DocwatchFormats
import DocwatchSystem
import FoundationEssentials

extension DocumentContainer {
  /// Opens a document and reads its file, if there is one. Creates nothing.
  ///
  /// Opening a path again gives the same state, with the default and policies of the first open.
  /// A file that does not decode is opened with the status `unreadable`, and is not overwritten.
  ///
  /// - Parameters:
  ///   - path: The file's path within the container.
  ///   - defaultValue: The value while there is no file.
  ///   - format: How the value is stored.
  ///   - onConflict: What to do when edits overlap.
  ///   - whenMissing: What to show when the file is deleted.
  /// - Returns: The document's handle.
  /// - Throws: `DocwatchError` if the path is not one for a document, is open as another type, or
  ///   cannot be read.
  public func open<Value>(
    _ path: String, default defaultValue: Value, format: some DocumentFormat<Value>,
    onConflict: ConflictPolicy<Value> = .keepBoth, whenMissing: MissingFilePolicy = .useDefault
  ) throws -> DocumentHandle<Value> {
    try open(
      path, default: defaultValue, format: format, onConflict: onConflict, whenMissing: whenMissing,
      mode: nil, validate: nil)
  }

  /// Opens a document with a mode or a validation.
  ///
  /// - Parameters:
  ///   - path: The file's path within the container.
  ///   - defaultValue: The value while there is no file.
  ///   - format: How the value is stored.
  ///   - onConflict: What to do when edits overlap.
  ///   - whenMissing: What to show when the file is deleted.
  ///   - mode: The permissions of a new file, such as `0o600`. A file that exists keeps its own.
  ///   - validate: Throws for a value that must not be in the file. Such a file is `unreadable`, such
  ///     an edit is not saved, and such a merge is a conflict. It runs on any thread.
  /// - Returns: The document's handle.
  /// - Throws: `DocwatchError` if the path is not one for a document, is open as another type, or
  ///   cannot be read.
  public func open<Value>(
    _ path: String, default defaultValue: Value, format: some DocumentFormat<Value>,
    onConflict: ConflictPolicy<Value> = .keepBoth, whenMissing: MissingFilePolicy = .useDefault,
    mode: UInt32? = nil, validate: (@Sendable (Value) throws -> Void)? = nil
  ) throws -> DocumentHandle<Value> {
    let codec = Codec(
      format: format, default: defaultValue, onConflict: onConflict, whenMissing: whenMissing,
      validate: validate, permissions: mode)
    return try handle(path, initial: defaultValue, codec: codec).unlessInaccessible()
  }

  /// The same in the value's usual format: text for a `String`, bytes for `Data`, and else JSON.
  public func open<Value: Codable>(
    _ path: String, default defaultValue: Value, onConflict: ConflictPolicy<Value> = .keepBoth,
    whenMissing: MissingFilePolicy = .useDefault, mode: UInt32? = nil,
    validate: (@Sendable (Value) throws -> Void)? = nil
  ) throws -> DocumentHandle<Value> {
    try open(
      path, default: defaultValue, format: usualFormat(of: Value.self), onConflict: onConflict,
      whenMissing: whenMissing, mode: mode, validate: validate)
  }

  /// Opens a text file.
  public func open(
    _ path: String, default defaultValue: String, onConflict: ConflictPolicy<String> = .keepBoth,
    whenMissing: MissingFilePolicy = .useDefault
  ) throws -> DocumentHandle<String> {
    try open(
      path, default: defaultValue, format: .text, onConflict: onConflict, whenMissing: whenMissing)
  }

  /// Opens a file as bytes.
  public func open(
    _ path: String, default defaultValue: Data, onConflict: ConflictPolicy<Data> = .keepBoth,
    whenMissing: MissingFilePolicy = .useDefault
  ) throws -> DocumentHandle<Data> {
    try open(
      path, default: defaultValue, format: .data, onConflict: onConflict, whenMissing: whenMissing)
  }

  /// Opens a JSON file.
  public func open<Value: Codable>(
    _ path: String, default defaultValue: Value, onConflict: ConflictPolicy<Value> = .keepBoth,
    whenMissing: MissingFilePolicy = .useDefault
  ) throws -> DocumentHandle<Value> {
    try open(
      path, default: defaultValue, format: JSONFormat(), onConflict: onConflict,
      whenMissing: whenMissing)
  }
}

func usualFormat<Value: Codable & Equatable & Sendable>(of type: Value.Type) -> any DocumentFormat<
  Value
> {
  TextFormat() as? any DocumentFormat<Value> ?? DataFormat() as? any DocumentFormat<Value>
    ?? JSONFormat()
}

extension DocumentHandle {
  /// A file that merely does not decode is open all the same, as it may be mended at any moment.
  func unlessInaccessible() throws(DocwatchError) -> DocumentHandle {
    if let failure = memory.readFailure, failure.code != .undecodable { throw failure }
    return self
  }
}
