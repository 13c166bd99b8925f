import DocwatchEngine
import DocwatchFormats
import DocwatchSystem
import FoundationEssentials

extension DocumentHandle {
  /// Follows a file at any path without ever writing it, as a server does its configuration.
  ///
  /// Throws if the first load fails. Afterwards, a file that is deleted, emptied, broken or refused
  /// by `validate` leaves the last good value in place, with the status `unreadable`.
  ///
  /// Every write gets the same error, with the code `readOnly`. A call that can throw throws it. After any
  /// other, it is in ``error`` and ``save()`` throws it, until ``revert()`` or the file's next change.
  public convenience init(
    file: String, format: some DocumentFormat<Value>,
    options: ContainerOptions = ContainerOptions(),
    validate: @escaping @Sendable (Value) throws -> Void = { _ in }
  ) throws {
    let codec = Codec(format: format, default: nil, validate: validate)
    do {
      let path = try options.location(of: BytePath(file))
      let backend = try options.standIn?.backend ?? FileBackend(options: options)
      let host = DocumentHost(backend: backend, options: options, unfinished: .process)
      self.init(try DocumentCore.readOnly(path, codec: codec, host: host))
    } catch {
      throw DocwatchError(cannot: "open", BytePath(file), error)
    }
  }

  /// Follows a JSON file without ever writing it.
  public convenience init(
    file: String, options: ContainerOptions = ContainerOptions(),
    validate: @escaping @Sendable (Value) throws -> Void = { _ in }
  ) throws where Value: Codable {
    try self.init(file: file, format: JSONFormat(), options: options, validate: validate)
  }

  /// Follows a text file without ever writing it.
  public convenience init(
    file: String, options: ContainerOptions = ContainerOptions(),
    validate: @escaping @Sendable (Value) throws -> Void = { _ in }
  ) throws where Value == String {
    try self.init(file: file, format: .text, options: options, validate: validate)
  }

  /// Follows a file's bytes without ever writing them.
  public convenience init(
    file: String, options: ContainerOptions = ContainerOptions(),
    validate: @escaping @Sendable (Value) throws -> Void = { _ in }
  ) throws where Value == Data {
    try self.init(file: file, format: .data, options: options, validate: validate)
  }
}
