import Foundation
import TestSupport
import Testing

struct WatchDiffTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  /// Runs `script` in the folder, and returns the diff of the next event, or its note.
  private func diff(after script: String, in watch: WatchProcess) async throws -> String? {
    try await sandbox.run("cd w; \(script)")
    let line = try await watch.child.nextLine()
    let fields = try JSONSerialization.jsonObject(with: Data(line.utf8)) as? [String: Any]
    return (fields?["diff"] ?? fields?["diff_note"]) as? String
  }

  @Test func eachSaveHasItsDiff() async throws {
    try await sandbox.run("echo one > w/a")
    let watch = try await WatchProcess(in: sandbox, "--diff")
    let steps: KeyValuePairs = [
      "echo two > a": "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-one\n+two\n", "touch a": "", "mv a b": "",
      "rm b": "--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-two\n",
      "echo new > b": "--- /dev/null\n+++ b/b\n@@ -0,0 +1 @@\n+new\n",
      #"printf '\0a' > b"#: "Binary files a/b and b/b differ\n", "touch b": "",
      #"printf '\0b' > b"#: "Binary files a/b and b/b differ\n",
    ]
    for (script, expected) in steps {
      #expect(try await diff(after: script, in: watch) == expected, "\(script)")
    }
    #expect(sandbox.names() == ["b"] && sandbox.names(in: "home").isEmpty)
  }

  @Test func filesPastTheLimitsGetANote() async throws {
    try await sandbox.run(
      "cd w; echo a > old; touch -d yesterday old; for n in {1..16}; do yes | head -c 4M > $n; done"
    )
    let watch = try await WatchProcess(in: sandbox, "--words")
    #expect(try await diff(after: "echo b > old", in: watch)?.contains("64 MiB") == true)
    #expect(try await diff(after: "echo c > old", in: watch)?.hasSuffix("[-b-]{+c+}\n") == true)
    #expect(try await diff(after: "echo >> 16", in: watch)?.contains("limit of 4 MiB") == true)
  }

  @Test func aTerminalGetsColoursAndNoControlCharacters() async throws {
    try await sandbox.run(#"printf '\xff\xfea\0\n\0' > w/a"#)
    let watch = try sandbox.start("exec script -qc 'exec docwatch watch --diff w' /dev/null")
    _ = try await watch.nextLine()
    try await sandbox.run(#"printf '\xff\xfe\x1b\0\n\0' > w/a"#)
    var lines: [String] = []
    for _ in 0..<6 { lines.append(try await watch.nextLine()) }
    #expect(lines.suffix(2) == ["\u{1B}[31m-a\u{1B}[0m\r", "\u{1B}[32m+\\u{1b}\u{1B}[0m\r"])
  }
}
