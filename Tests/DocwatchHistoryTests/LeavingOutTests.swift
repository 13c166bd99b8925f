import TestSupport
import Testing

/// What is not recorded, and how people are told.
struct LeavingOutTests {
  private static let project: String = """
    git init -q; mkdir -p node_modules/x sub/build; printf '.env\\nnode_modules/\\n*.log\\n' > .gitignore
    printf 'build/\\n!keep.log\\n' > sub/.gitignore; echo private > .git/info/exclude
    touch main.js node_modules/x/i.js sub/build/out sub/keep.log sub/other.log private; echo SECRET > .env
    """
  private static let projectFiles: Set<String> = [
    ".gitignore", "main.js", "sub/.gitignore", "sub/keep.log",
  ]

  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  private func expectNoSecret() async throws {
    #expect(try await sandbox.attemptInFolder("docwatch grep SECRET").status == 1)
  }

  @Test func addSuggestsGitignoreAndThenHonoursIt() async throws {
    let first = try await sandbox.attemptInFolder("\(Self.project); docwatch add")
    #expect(
      first.errors.contains("5 files that git ignores, such as .env. `docwatch add --gitignore`"))
    try await sandbox.inFolder("docwatch add --gitignore; docwatch forget --ignored")
    #expect(try await sandbox.recordedPaths() == Self.projectFiles)
    let git = try await sandbox.inFolder("git ls-files --others --exclude-standard")
    #expect(Set(git.split(separator: "\n").map(String.init)) == Self.projectFiles)
    #expect(try await sandbox.attemptInFolder("docwatch add").errors == "")
  }

  @Test func theDaemonAndWatchFollowNestedRulesAsTheyChange() async throws {
    let daemon = try await sandbox.register(Self.project, flags: "--gitignore", withDaemon: true)
    let watch = try await WatchProcess(in: sandbox, "--gitignore")
    #expect(watch.fileCount == Self.projectFiles.count)
    try await sandbox.inFolder(
      "mkdir new; echo '*' > new/.gitignore; echo key > sub/.docwatchignore; echo SECRET | tee new/f sub/key sub/build/more > .env"
    )
    let paths = Set(try await watch.settledEvents().compactMap(\.path))
    #expect(paths == ["new/.gitignore", "sub/.docwatchignore"])
    try await expectNoSecret()
    try await sandbox.inFolder("echo late >> .git/info/exclude; echo SECRET > late")
    try await expectNoSecret()
    try await sandbox.inFolder("rm sub/.gitignore")
    try await eventually { try await sandbox.recordedPaths().contains("sub/build/out") }
    withExtendedLifetime(daemon) {}
  }

  @Test(arguments: ["true", "docwatch add > /dev/null"])
  func rulesAboveCountInASubfolder(setUp: String) async throws {
    let listed = try await sandbox.inFolder(
      """
      mkdir -p sub/in skipped; printf '*.tmp\\n/sub/a\\nskipped\\n' > .docwatchignore; echo '!b.tmp' > sub/in/.docwatchignore
      touch sub/a sub/a.tmp sub/in/a sub/in/b.tmp skipped/asked; \(setUp)
      for folder in sub skipped; do docwatch ls $folder --json | jq -r .path; done
      """)
    #expect(listed == "in/.docwatchignore\nin/a\nin/b.tmp\nasked\n")
  }

  @Test(arguments: ["restore --at c", "undo c"], ["true", "echo other > .docwatchignore"])
  func goingBackLeavesAnIgnoreFileThatHidesASecret(command: String, setUp: String) async throws {
    let daemon = try await sandbox.register("echo 1 > f; \(setUp)", withDaemon: true)
    let output = try await sandbox.attemptInFolder(
      "docwatch checkpoint c; echo key >> .docwatchignore; sync; echo SECRET > key; echo 2 > f; docwatch \(command)"
    ).output
    #expect(
      output.contains("Left .docwatchignore: it keeps key out of history")
        && sandbox.read("w/f") == "1\n")
    try await expectNoSecret()
    try await sandbox.inFolder("rm key; docwatch \(command)")
    #expect(sandbox.read("w/.docwatchignore")?.contains("key") != true)
    withExtendedLifetime(daemon) {}
  }

  @Test(
    arguments: [false, true],
    ["key.conflict-20260105-100000.env", "key.sync-conflict-20260105-100000-ABCDEFG.env"])
  func theCopyOfAnIgnoredFileIsListedButNotRecorded(withDaemon: Bool, copy: String) async throws {
    let daemon = try await sandbox.register(
      "echo key.env > .docwatchignore; echo SECRET > key.env", withDaemon: withDaemon)
    let conflicts = try await sandbox.attemptInFolder("echo SECRET 2 > \(copy); docwatch conflicts")
    #expect(conflicts.output == "key.env  <>  \(copy)\n")
    try await sandbox.inFolder("docwatch resolve key.env --theirs; docwatch conflicts")
    #expect(
      try await sandbox.recordedPaths() == [".docwatchignore"]
        && sandbox.read("w/key.env") == "SECRET 2\n")
    withExtendedLifetime(daemon) {}
  }

  @Test(arguments: [false, true])
  func aLinkedSubfolderIsNamed(withDaemon: Bool) async throws {
    let added = try await sandbox.inFolder(
      "mkdir ../other; echo 1 > ../other/f; ln -s ../other early; docwatch add")
    #expect(added.contains("links to folders are not followed: early"))
    let daemon = withDaemon ? try await sandbox.daemon() : nil
    let watch = try await WatchProcess(in: sandbox)
    #expect(
      try await sandbox.inFolder("rm early; ln -s ../other late; docwatch status").contains(
        "not followed: late\n"))
    #expect(
      try await sandbox.attempt("docwatch -C w log late/f").errors.contains(
        "late is a link to a folder"))
    try await eventually {
      ["early", "late"].allSatisfy { watch.child.errors.contains("\($0) is a link to a folder") }
    }
    withExtendedLifetime(daemon) {}
  }

  @Test(arguments: [false, true])
  func aFolderThatIsReplacedByALinkIsGone(withDaemon: Bool) async throws {
    let daemon = try await sandbox.register(
      "mkdir d ../other; echo mine > d/f; echo SECRET > ../other/f", withDaemon: withDaemon)
    try await sandbox.inFolder("rm -r d; ln -s ../other d")
    try await expectNoSecret()
    #expect(try await sandbox.log().map(\.event) == ["found", "deleted"])
    withExtendedLifetime(daemon) {}
  }

  @Test func aPartialDownloadIsIgnored() async throws {
    _ = try await sandbox.register("echo 1 | tee a.pdf.crdownload b.zip.part > c.opdownload")
    try await sandbox.inFolder("mv a.pdf.crdownload a.pdf")
    #expect(try await sandbox.log().map { "\($0.event) \($0.path)" } == ["created a.pdf"])
  }

  @Test(arguments: ["DELETE", "WAL"])
  func aDatabaseInUseIsMarkedAndOneAtRestIsNot(mode: String) async throws {
    _ = try await sandbox.register(
      "sqlite3 db 'PRAGMA journal_mode = \(mode); CREATE TABLE t (x)'; echo mine > my-journal")
    // Killed in the middle of a transaction that is larger than its cache.
    let writer = try sandbox.start("exec sqlite3 w/db")
    let fill = "INSERT INTO t SELECT randomblob(3000) FROM generate_series(1, 50);"
    try await writer.ask(
      "PRAGMA cache_size = 2; \(fill) PRAGMA wal_checkpoint; BEGIN; \(fill) SELECT 'ready';")
    #expect(try await writer.nextLine() == "ready")
    writer.signal(9)
    try await writer.finish()
    #expect(try await sandbox.inFolder("docwatch log db -n 1").contains("may be torn"))
    #expect(
      try await sandbox.attemptInFolder("docwatch show db > /dev/null").errors.contains(
        "was in use"))
    let rows = try await sandbox.inFolder(
      "sqlite3 db 'SELECT count(*) FROM t'; docwatch log db -n 1 --json | jq .torn; docwatch show db > ../db; sqlite3 ../db 'PRAGMA integrity_check'"
    )
    #expect(rows == "50\nnull\nok\n")
    #expect(try await sandbox.recordedPaths() == ["db", "my-journal"])
  }
}
