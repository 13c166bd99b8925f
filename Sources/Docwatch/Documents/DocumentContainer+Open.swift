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
    let codec = Codec(
      format: format, default: defaultValue, onConflict: onConflict, whenMissing: whenMissing)
    return try handle(path, initial: defaultValue, codec: codec).unlessInaccessible()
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

extension DocumentHandle {
  /// A file that merely does not decode is open all the same, as it may be mended at any moment.
  func unlessInaccessible() throws(DocwatchError) -> DocumentHandle {
    if let failure = memory.readFailure, failure.code != .undecodable { throw failure }
    return self
  }
}
