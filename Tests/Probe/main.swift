// An app for tests that need a process of their own. It reads one command a line, and answers each
// with one line.
import Docwatch
import Foundation

let probe = Probe()
while let line = nextLine() {
  let words = line.split(separator: " ", maxSplits: 1).map(String.init)
  let argument = (words.dropFirst().first ?? "").replacing("\\n", with: "\n")
  do {
    answer(try await probe.run(words[0], argument))
  } catch {
    answer("error: \(error)")
  }
}
