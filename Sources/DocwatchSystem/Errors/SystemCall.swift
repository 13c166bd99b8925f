import Glibc

/// A failed system call.
package struct SystemError: Error, Equatable, CustomStringConvertible {
  package static let pathTooLong: SystemError = SystemError(ENAMETOOLONG)

  package let number: Int32

  package init(_ number: Int32) {
    self.number = number
  }

  /// Whether nothing is at the path.
  package var isAbsent: Bool { number == ENOENT || number == ENOTDIR }

  /// Whether the filesystem or kernel lacks the operation.
  package var isUnsupported: Bool { number == EINVAL || number == ENOSYS || number == EOPNOTSUPP }

  package var code: DocwatchError.Code {
    switch number {
    case ENOENT: .notFound
    case EACCES, EPERM: .permissionDenied
    case EROFS: .readOnly
    case ENOSPC, EDQUOT: .noSpace
    case ENAMETOOLONG, ELOOP: .invalidPath
    case ENOTDIR, EISDIR: .wrongKind
    default: .system
    }
  }

  package var description: String {
    if self == .pathTooLong {
      return "a path may have \(BytePath.maximumLength) bytes, and a name "
        + "\(BytePath.maximumNameLength)"
    }
    let text = String(cString: strerror(number))
    return text.prefix(1).lowercased() + text.dropFirst()
  }
}

/// The seam through which tests fail system calls, or act between two of them.
package enum SystemCalls {
  /// Runs before each call, with its name. An error that it returns takes the call's place.
  @TaskLocal package static var interceptor: (@Sendable (_ call: String) -> SystemError?)?
}

/// Makes a call that returns -1 on failure, again if a signal interrupts it.
@discardableResult
package func systemCall<Result: FixedWidthInteger>(
  _ name: String, _ call: () -> Result
) throws(SystemError) -> Result {
  if let injected = SystemCalls.interceptor?(name) { throw injected }
  while true {
    let result = call()
    if result != -1 { return result }
    if errno != EINTR { throw SystemError(errno) }
  }
}

/// Returns nil if `body` fails because nothing is at its path.
package func unlessAbsent<Result>(_ body: () throws -> Result) throws -> Result? {
  do {
    return try body()
  } catch let error as SystemError where error.isAbsent {
    return nil
  }
}
