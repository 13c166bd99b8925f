import FoundationEssentials

/// The one kind of error that Docwatch throws and reports. It never quotes a document's content.
public struct DocwatchError: Error, Sendable, Equatable, CustomStringConvertible, LocalizedError {
  /// What went wrong. Later releases may add codes.
  public struct Code: Hashable, Sendable, CustomStringConvertible {
    /// The code's name.
    public let description: String

    /// The path is empty, absolute, too long or leads out of the container.
    public static let invalidPath: Code = Code(description: "invalidPath")
    /// The file or folder does not exist.
    public static let notFound: Code = Code(description: "notFound")
    /// A file is already at the path.
    public static let alreadyExists: Code = Code(description: "alreadyExists")
    /// Something else stands where a file or a folder should be.
    public static let wrongKind: Code = Code(description: "wrongKind")
    /// The path is already open as another type or in another format.
    public static let typeMismatch: Code = Code(description: "typeMismatch")
    /// The system refused access.
    public static let permissionDenied: Code = Code(description: "permissionDenied")
    /// The file, its filesystem or the handle is read-only.
    public static let readOnly: Code = Code(description: "readOnly")
    /// The disk or the user's quota is full.
    public static let noSpace: Code = Code(description: "noSpace")
    /// The document is past the size limit.
    public static let tooLarge: Code = Code(description: "tooLarge")
    /// The format or the app's validation rejected the file.
    public static let undecodable: Code = Code(description: "undecodable")
    /// A file has a key, or the environment a variable, that the app's type does not know.
    public static let unknownKey: Code = Code(description: "unknownKey")
    /// The format could not write the value, or the app's validation rejected it.
    public static let unencodable: Code = Code(description: "unencodable")
    /// Another program held the file or its folder for too long.
    public static let busy: Code = Code(description: "busy")
    /// An edit cannot be undone or redone, because a later one has changed the same part.
    public static let overlap: Code = Code(description: "overlap")
    /// The document or its container has been closed.
    public static let closed: Code = Code(description: "closed")
    /// The kernel gives no more watches, so changes are found by polling.
    public static let watchLimit: Code = Code(description: "watchLimit")
    /// History is not kept for the document.
    public static let noHistory: Code = Code(description: "noHistory")
    /// Something that Docwatch stored is damaged.
    public static let damaged: Code = Code(description: "damaged")
    /// A later release of Docwatch stored it, so it is left alone.
    public static let newerFormat: Code = Code(description: "newerFormat")
    package static let interruptedSave: Code = Code(description: "interruptedSave")
    package static let invalidCursor: Code = Code(description: "invalidCursor")
    package static let expiredCursor: Code = Code(description: "expiredCursor")
    /// Any other failure of the system.
    public static let system: Code = Code(description: "system")
  }

  /// What went wrong.
  public let code: Code
  /// The file or folder concerned.
  public let path: String
  /// A sentence for people, with the path and the cause.
  public private(set) var description: String
  /// The error underneath, such as the one that a format or a validation threw.
  public let cause: (any Error)?

  /// The same as ``description``.
  public var errorDescription: String? { description }

  /// Says "Cannot `action` `path`: `reason`."
  package init(
    _ code: Code, cannot action: String, _ path: BytePath, _ reason: String,
    cause: (any Error)? = nil
  ) {
    self.code = code
    self.path = path.text
    self.cause = cause
    let stop = reason.last == "." || reason.last == "?" ? "" : "."
    description = "Cannot \(action) \(path): \(reason)\(stop)".printable
  }

  /// A warning that says what has happened, where nothing has failed.
  package init(_ code: Code, about path: BytePath, _ sentence: String) {
    self.code = code
    self.path = path.text
    cause = nil
    description = sentence.printable
  }

  /// Puts a failure from a lower layer into words.
  package init(cannot action: String, _ path: BytePath, _ error: any Error) {
    switch error {
    case let error as DocwatchError: self = error
    case let error as SystemError:
      self.init(error.code, cannot: action, path, error.description, cause: error)
    case let error as Refusal: self.init(error.code, cannot: action, path, error.reason)
    default: self.init(.system, cannot: action, path, "\(error)", cause: error)
    }
  }

  package func adding(_ sentence: String) -> DocwatchError {
    var error = self
    error.description += " " + sentence.printable
    return error
  }

  /// Whether two errors have the same code and say the same.
  public static func == (left: DocwatchError, right: DocwatchError) -> Bool {
    left.code == right.code && left.description == right.description
  }
}

/// A reason not to go on, from a layer that does not know which document or action it serves.
package struct Refusal: Error {
  package let code: DocwatchError.Code
  package let reason: String

  package init(_ code: DocwatchError.Code, _ reason: String) {
    self.code = code
    self.reason = reason
  }

  package static func newerFormat(_ found: Int, known: Int) -> Refusal {
    Refusal(
      .newerFormat,
      "a later release of Docwatch wrote it (format \(found); this one reads \(known)), so upgrade")
  }

  package static func tooLarge(limit: Int) -> Refusal {
    Refusal(.tooLarge, "it is larger than the limit of \(limit) bytes")
  }
}
