import DocwatchSystem
import FoundationEssentials
import Glibc

/// The daemon's messages, on standard error.
package enum Log {
  /// The journal adds the time itself.
  private static let addsTime: Bool = BytePath(environment: "JOURNAL_STREAM") == nil

  package static func write(_ message: String) {
    let line = (addsTime ? Date().asTimestamp + " " : "") + message.printable + "\n"
    _ = Glibc.write(STDERR_FILENO, line, line.utf8.count)
  }

  @Sendable package static func warn(_ error: any Error) {
    write("warning: \(error)")
  }
}
