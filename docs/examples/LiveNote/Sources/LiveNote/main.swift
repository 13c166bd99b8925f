// Shows a text file as it changes, and appends the lines that you type.
//
//     swift run LiveNote /tmp/note.txt
//
// Edit the same file with any editor meanwhile.
import Docwatch
import Foundation

struct Screen: Sendable {
  let isTerminal: Bool = isatty(STDOUT_FILENO) == 1

  func show(_ change: DocumentChange<String>) {
    // A file's control characters must not steer the terminal.
    let text = change.value.filter { $0 == "\n" || $0 == "\t" || ($0.asciiValue ?? 32) >= 32 }
    let title = change.error?.description ?? "changed by: \(change.origin)"
    let clear = isTerminal ? "\u{1B}[H\u{1B}[2J" : ""
    FileHandle.standardOutput.write(Data("\(clear)-- \(title) --\n\(text)".utf8))
  }
}

do {
  let file = URL(fileURLWithPath: CommandLine.arguments.dropFirst().first ?? "note.txt")
  let container = try DocumentContainer(directory: file.deletingLastPathComponent().path)
  let note = try container.open(file.lastPathComponent, default: "")
  try DocumentContainer.saveOnSignals()

  let token = note.observe { Screen().show($0) }
  while let line = readLine() { note.value += line + "\n" }
  token.cancel()
  try await container.close()
} catch {
  FileHandle.standardError.write(Data("\(error)\n".utf8))
  exit(1)
}
