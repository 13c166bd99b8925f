import TestSupport
import Testing

/// Restoring a folder after changes that a file's own times and name do not show.
struct FolderRestoreTests {
  private let sandbox: Sandbox
  private let restore: String

  init() async throws {
    sandbox = try Sandbox()
    let then = try await sandbox.run(
      """
      mkdir -p w/d other spare/d; echo other | tee other/f > spare/d/f
      echo old > w/d/f; echo keep > w/g
      docwatch add w > /dev/null; date +%s.%N; sleep 0.03
      """)
    restore = "docwatch -C w restore --at @\(then.dropLast())"
  }

  @Test(arguments: [
    "rm -r w/d; mv other w/d", "mv w/d w/e", "mv w/d w/e; : > w/e/new", "mv w old; mv spare w",
  ])
  func aFileIsDatedByTheFolderThatBroughtIt(change: String) async throws {
    try await sandbox.run("\(change); \(restore)")
    #expect(sandbox.read("w/d/f") == "old\n" && sandbox.names(in: "w/e") == [])
  }

  @Test(arguments: ["ln -sf ../g w/d/f", "rm -r w/d; docwatch -C w status; ln -s ../other w/d"])
  func nothingIsWrittenThroughALink(change: String) async throws {
    #expect(try await sandbox.run("\(change); \(restore)").contains("Left d/f: it is a link"))
    #expect(sandbox.read("w/g") == "keep\n" && sandbox.read("other/f") == "other\n")
  }

  @Test func anIgnoredFileIsLeftAndNotRecorded() async throws {
    try await sandbox.run(
      "cd w; echo new > g; docwatch status; echo g > .docwatchignore; echo secret > g")
    let shown = try await sandbox.attempt("docwatch -C w show g")
    #expect(shown.output == "new\n" && shown.errors.contains("g is ignored"))
    #expect(try await sandbox.run(restore).contains("Left g: it is ignored"))
    #expect(sandbox.read("w/g") == "secret\n")
  }
}
