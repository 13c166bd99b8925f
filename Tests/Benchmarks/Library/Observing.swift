import Docwatch
import Foundation

/// Prints the first line of `saved.md` whenever its observer is called, until the process is killed.
func printChanges(in container: DocumentContainer) throws {
  let token = try container.open("saved.md", default: "").observe { change in
    let line = Array(change.value.utf8.prefix { $0 != UInt8(ascii: "\n") }) + [UInt8(ascii: "\n")]
    write(STDOUT_FILENO, line, line.count)
  }
  withExtendedLifetime(token) { while true { pause() } }
}
