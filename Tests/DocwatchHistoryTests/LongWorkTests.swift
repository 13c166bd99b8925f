import Docwatch
import Foundation
import TestSupport
import Testing

/// Commands on more files or versions than one batch or page has.
struct LongWorkTests {
  private let sandbox: Sandbox
  private let picture: String =
    "find . -type f -printf '%p %m %n ' -exec cat {} \\; | sort; find . -type d -printf '%p %m\\n' | sort"

  init() throws {
    sandbox = try Sandbox()
  }

  /// Starts a command, and has strace stop it when it waits for the disk. `kill -CONT` with its id lets it go on.
  private func hold(_ command: String, atWait wait: Int) async throws -> (Child, id: String) {
    let child = try sandbox.start(
      "cd w; exec strace -o ../calls -e syncfs -e inject=syncfs:signal=STOP:when=\(wait) sh -c 'echo $$; exec docwatch \(command)'"
    )
    let id = try await child.nextLine()
    try await eventually { sandbox.read("calls")?.contains("stopped by SIGSTOP") == true }
    return (child, id)
  }

  @Test(arguments: [true, false])
  func aRestoreOfManyFilesIsExactAndCanBeUndone(withDaemon: Bool) async throws {
    _ = try await sandbox.register(
      "mkdir -m 700 a b; for n in $(seq 30); do echo $n | tee a/$n b/$n > $n; done; chmod 600 1 b/2; chmod 755 3 b/3"
    )
    let daemon = withDaemon ? try await sandbox.daemon() : nil
    let old = try await sandbox.inFolder("docwatch checkpoint c > /dev/null; \(picture)")
    let new = try await sandbox.inFolder(
      """
      rm -r b; for n in $(seq 30); do echo later$n | tee $n a/$n > new$n; done; chmod 644 1; chmod 444 4
      ln 5 ../twin; \(picture)
      """)
    let restore = try await sandbox.attemptInFolder(
      "strace -fo ../calls -e fsync,syncfs docwatch restore --at c")
    #expect(restore.status == 2 && restore.errors.contains("4: the file is read-only"))
    #expect(sandbox.read("calls")?.contains("syncfs") == true && sandbox.read("twin") == "5\n")
    #expect(
      try await sandbox.inFolder(picture)
        == old.replacing("./4 644 1 4", with: "./4 444 1 later4").replacing(
          "./5 644 1", with: "./5 644 2"))
    #expect(try await sandbox.log("a/7").map(\.origin) == ["external", "external", "restore"])
    try await sandbox.inFolder("docwatch undo restore-2; chmod 644 1")
    #expect(try await sandbox.inFolder(picture) == new)
    withExtendedLifetime(daemon) {}
  }

  /// Their paths are long enough to be looked up from a folder on the way.
  @Test func changesDeepInTwoTreesAreFound() async throws {
    let deep = String(repeating: "folder/", count: 60)
    _ = try await sandbox.register(
      "mkdir -p a/\(deep) b/\(deep); for f in $(find . -type d); do echo old > $f/f; done")
    let middle = String(deep.prefix(210))
    try await sandbox.inFolder(
      """
      docwatch checkpoint c; echo new | tee a/\(deep)f > b/\(middle)f; rm b/\(deep)f
      chmod 700 a/\(middle); docwatch checkpoint d
      """)
    #expect(try await sandbox.contents(of: "a/\(deep)f") == ["old\n", "new\n"])
    #expect(try await sandbox.contents(of: "b/\(middle)f") == ["old\n", "new\n"])
    #expect(try await sandbox.inFolder("docwatch log | wc -l") == "\(123 + 3)\n")
    let mode = try await sandbox.inFolder(
      "rm -r a; docwatch restore --at d > /dev/null; stat -c %a a/\(middle)")
    #expect(mode == "700\n")
  }

  @Test func anUndoOfManyFilesKeepsLaterEdits() async throws {
    _ = try await sandbox.register(
      "mkdir -m 700 gone; for n in $(seq 20); do seq 5 | tee gone/$n > $n; done; chmod 600 1 gone/2"
    )
    let old = try await sandbox.inFolder(picture)
    try await sandbox.inFolder(
      """
      docwatch run -- sh -c 'rm -r gone; sed -i s/1/one/ *; chmod 755 4; mv 5 five; for n in $(seq 20); do echo $n > new$n; done'
      echo later | tee -a 3 >> new7
      """)
    let undo = try await sandbox.attemptInFolder("strace -fo ../calls -e syncfs docwatch undo")
    #expect(undo.status == 1)
    // Two waits each for the removals, the edits and the files that come back.
    #expect(sandbox.read("calls")?.ranges(of: "syncfs(").count == 6)
    #expect(
      (sandbox.read("w/3"), sandbox.read("w/new7")) == ("1\n2\n3\n4\n5\nlater\n", "7\nlater\n"))
    #expect(try await sandbox.inFolder("rm new7; seq 5 > 3; \(picture)") == old)
    #expect(try await sandbox.log("9").map(\.origin).last == "restore")
  }

  @Test func anUndoOfManyFilesOpensNoTextThatWasPrivate() async throws {
    _ = try await sandbox.register(
      "mkdir -m 700 private; mkdir open; echo secret > private/z; for n in $(seq 20); do echo old > open/$n; done"
    )
    let result = try await sandbox.inFolder(
      """
      docwatch run -- sed -i 's/old/new/; s/secret/none/' open/* private/z; mv private/z open/z
      docwatch undo > /dev/null; stat -c %a open/z open/1; cat open/z
      """)
    #expect(result.hasSuffix("600\n644\nsecret\n"))
  }

  /// strace holds the undo in its first batch, of removals. The daemon records an edit of a file in the second.
  @Test func anEditAfterThePlanIsKeptByALaterBatch() async throws {
    _ = try await sandbox.register("for n in $(seq 20); do seq 3 > $n; done")
    let daemon = try await sandbox.daemon()
    defer { withExtendedLifetime(daemon) {} }
    try await sandbox.inFolder(
      "docwatch run -- sh -c 'sed -i s/1/one/ *; for n in $(seq 20); do echo $n > new$n; done'")
    let (undo, process) = try await hold("undo", atWait: 1)
    try await sandbox.run("echo later >> w/9")
    try await eventually { try sandbox.store().texts("9").last == "one\n2\n3\nlater\n" }
    try await sandbox.run("kill -CONT \(process)")
    #expect(try await undo.finish().status == 0)
    #expect((sandbox.read("w/8"), sandbox.read("w/9")) == ("1\n2\n3\n", "1\n2\n3\nlater\n"))
  }

  @Test func aFileWhoseOldNameIsTakenDuringAnUndoKeepsItsNewOne() async throws {
    _ = try await sandbox.register("echo text > old")
    try await sandbox.inFolder(
      "docwatch run -- sh -c 'mv old new; for n in $(seq 20); do echo $n > $n; done'")
    let (undo, process) = try await hold("undo", atWait: 1)
    try await sandbox.run("echo mine > w/old; kill -CONT \(process)")
    #expect(try await undo.finish().status == 2)
    #expect(try await sandbox.inFolder("grep . *") == "new:text\nold:mine\n")
  }

  @Test func aScanOfLongPathsLeavesDescriptorsToReadWith() async throws {
    _ = try await sandbox.register(
      "echo old > a; p=.; for n in $(seq 40); do p=$p/$(printf 'x%.0s' $(seq 70)); mkdir $p; echo $n > $p/z; done; echo old > z"
    )
    try await sandbox.inFolder("ulimit -n 28; docwatch run -- sh -c 'echo new | tee a > z'")
    #expect(
      try await sandbox.contents(of: "a") + sandbox.contents(of: "z") == [
        "old\n", "new\n", "old\n", "new\n",
      ])
  }

  /// strace holds the restore at each of its two waits for the disk: before the files are replaced, and after.
  @Test(arguments: [1, 2], [true, false])
  func aWriteDuringABatchIsKept(wait: Int, withDaemon: Bool) async throws {
    _ = try await sandbox.register("for n in $(seq 20); do echo old > $n; done")
    let daemon = withDaemon ? try await sandbox.daemon() : nil
    defer { withExtendedLifetime(daemon) {} }
    try await sandbox.inFolder(
      "docwatch checkpoint c; for n in $(seq 20); do echo new > $n; done; docwatch status || true")
    let held = try Descriptor(BytePath(sandbox.path("w/7")), to: .pin)
    let (restore, process) = try await hold("restore --at c", atWait: wait)
    try Descriptor(held.path, to: .append).write(Data("late\n".utf8))
    if wait == 2 {
      // An edit of a file that has just been restored, of the same size.
      try await sandbox.run("sleep 0.03; echo OLD > w/9")
      if withDaemon { try await eventually { try sandbox.store().texts("9").last == "OLD\n" } }
    }
    try await sandbox.run("kill -CONT \(process)")
    #expect(try await restore.finish().status == (wait == 1 ? 0 : 1))
    #expect(
      (1...20).allSatisfy { sandbox.read("w/\($0)") == ($0 == 9 && wait == 2 ? "OLD\n" : "old\n") })
    #expect(
      try await sandbox.contents(of: "9") == ["old\n", "new\n", "old\n"]
        + (wait == 2 ? ["OLD\n"] : []))
    let others = sandbox.names().filter { Int($0) == nil }.map { sandbox.read("w/" + $0) }
    #expect(others == (wait == 1 ? [] : ["new\nlate\n"]))
    if wait == 1 {
      #expect(try await sandbox.contents(of: "7") == ["old\n", "new\n", "new\nlate\n", "old\n"])
    }
  }

  @Test(arguments: [1, 2])
  func aKilledBatchLeavesEachFileWholeAndIsClearedUp(wait: Int) async throws {
    _ = try await sandbox.register("for n in $(seq 20); do echo old > $n; done")
    _ = try await sandbox.attemptInFolder(
      """
      docwatch checkpoint c; for n in $(seq 20); do echo new > $n; done
      strace -o ../calls -e syncfs -e inject=syncfs:signal=KILL:when=\(wait) docwatch restore --at c
      """)
    #expect(sandbox.names().count == 40)
    _ = try await sandbox.attemptInFolder("docwatch doctor")
    #expect(
      sandbox.names().map { sandbox.read("w/" + $0) }
        == Array(repeating: wait == 1 ? "new\n" : "old\n", count: 20))
  }

  @Test(arguments: ["restore --at c", "undo c"])
  func aBatchThatTheDiskRefusesSaysSoForEachFile(command: String) async throws {
    _ = try await sandbox.register("for n in $(seq 20); do echo old > $n; done")
    let result = try await sandbox.attemptInFolder(
      """
      docwatch checkpoint c > /dev/null; for n in $(seq 20); do echo new > $n; done
      strace -o ../calls -e syncfs -e inject=syncfs:error=EIO:when=2 docwatch \(command)
      """)
    #expect(result.status == 2)
    #expect(result.errors.ranges(of: "input/output error. It has been changed").count == 20)
    #expect((1...20).allSatisfy { sandbox.read("w/\($0)") == "old\n" })
    #expect(try await sandbox.log("7").map(\.origin) == ["external", "external", "restore"])
    try await sandbox.inFolder("docwatch undo \(command.prefix { $0 != " " })-2")
    #expect(sandbox.names().map { sandbox.read("w/" + $0) } == Array(repeating: "new\n", count: 20))
  }

  @Test func aRestoreOutlastsItsReader() async throws {
    _ = try await sandbox.register("for n in 1 2 3; do echo old > $n; done")
    let contents = try await sandbox.inFolder(
      """
      docwatch checkpoint c > /dev/null; for n in 1 2 3; do echo new > $n; done
      python3 -c 'import os, subprocess; r, w = os.pipe(); os.close(r); subprocess.run("docwatch restore --at c".split(), stdout=w)'
      cat 1 2 3
      """)
    #expect(contents == "old\nold\nold\n")
  }

  @Test func aRestoreThatHistoryHadNoRoomForCanBeUndone() async throws {
    try sandbox.write(
      """
      mount -t tmpfs -o size=4m none home; cd w; for n in $(seq 200); do echo old$n > $n; done; docwatch add > /dev/null
      docwatch checkpoint c > /dev/null; for n in $(seq 200); do echo new > $n; done; sleep 0.1; docwatch status > /dev/null
      cat /dev/zero > ../home/filler 2> /dev/null; truncate -s -100K ../home/filler
      docwatch restore --at c 2>&1 | grep -c 'takes back all since'; grep -l old * | wc -l
      rm ../home/filler; docwatch undo restore-2 > /dev/null; cat * | uniq
      """, to: "script")
    #expect(try await sandbox.run("\(Sandbox.isolated) bash script") == "1\n200\nnew\n")
  }

  @Test func pagesOfALogHaveEachVersionOnceInOrder() async throws {
    _ = try await sandbox.register(
      "mkdir d; for n in $(seq 9); do echo $n > d/$n; done; echo 1 > a; touch d/*")
    try await sandbox.inFolder(
      "for step in 'mv a b' 'echo 2 > a' 'echo 3 > b' 'mv b a' 'echo 4 > a' 'mv a d/c' 'echo 5 > a'; do eval $step; docwatch status || true; done"
    )
    try sandbox.store().read { history in
      for whole in [
        try VersionLog(ofFile: "d/c", in: history), try VersionLog(ofFile: "a", in: history),
        try VersionLog(ofFolder: "", in: history), try VersionLog(ofFolder: "d", in: history),
      ] {
        let lists = try [.max, 1, 2, 3].map { limit in
          var (log, found): (VersionLog, [DocumentVersion]) = (whole, [])
          while case let page = try log.nextPage(limit: limit, in: history), !page.isEmpty {
            found += page
          }
          return found
        }
        #expect(
          lists.allSatisfy { $0 == lists[0] } && lists[0].count > 3
            && Set(lists[0].map(\.id)).count == lists[0].count)
        #expect(lists[0].map(\.timestamp) == lists[0].map(\.timestamp).sorted(by: >))
      }
    }
    #expect(try await sandbox.contents(of: "d/c") == [1, 1, 2, 3, 3, 4, 4].map { "\($0)\n" })
  }

  @Test(arguments: [
    ("restore --at c", "Restoring files: 0 of 1"), ("forget f", "Rewriting"),
    ("doctor", "Checking contents"),
  ])
  func progressShowsOnlyOnATerminal(command: String, progress: String) async throws {
    _ = try await sandbox.register("echo 1 > f")
    let change = "echo $RANDOM > f; docwatch checkpoint c > /dev/null; echo later > f"
    let shown = try await sandbox.attemptInFolder(
      "\(change); TERM=xterm script -qc 'docwatch \(command)' /dev/null"
    ).output
    let piped = try await sandbox.attemptInFolder("\(change); docwatch \(command)")
    #expect(
      shown.contains(progress)
        && shown.split(separator: progress).last?.contains("\r\u{1B}[K") == true)
    #expect(!(piped.output + piped.errors).contains(progress))
  }

  @Test func theCopyThatForgetMakesStaysInTheStateFolder() async throws {
    _ = try await sandbox.register("head -c 9000000 /dev/urandom > big; echo 1 > f")
    let opened = try await sandbox.inFolder(
      "rm f; strace -fyo ../calls -e openat docwatch forget f > /dev/null; grep -o '= [0-9]*<.*etilqs' ../calls"
    )
    let folder = try sandbox.store().folder.text
    #expect(!opened.isEmpty && opened.split(separator: "\n").allSatisfy { $0.contains(folder) })
  }
}
