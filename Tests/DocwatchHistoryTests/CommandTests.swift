import Docwatch
import Foundation
import TestSupport
import Testing

/// The commands, with no daemon unless a test starts one.
struct CommandTests {
  private let sandbox: Sandbox

  init() async throws {
    sandbox = try Sandbox()
    try await sandbox.run(#"printf 'a\nb\n' > w/f; docwatch add w"#)
  }

  /// Runs each script in `w`, and has what it did recorded.
  private func edit(_ scripts: String...) async throws {
    for script in scripts { try await sandbox.run("cd w; \(script); docwatch status") }
  }

  /// The time of the latest version.
  private func now() async throws -> String { try #require(await sandbox.log().last).time }

  @Test func addSaysWhereHistoryIsAndThatNoDaemonWatches() async throws {
    for command in ["add", "status"] {
      let output = try await sandbox.run("cd w; docwatch \(command)")
      #expect(
        output.contains(try sandbox.store().folder.text) && output.contains("docwatch daemon start")
      )
    }
    #expect(
      try await sandbox.run("echo x > w/g; script -qec 'docwatch add w' /dev/null").contains(
        "Recording"))
    #expect(
      try await sandbox.attempt("mkdir w/in; docwatch add w/in").errors.contains(
        "which is registered"))
    #expect(sandbox.names() == ["f", "g", "in"])
  }

  @Test func pathsAreTakenFromWhereOneStands() async throws {
    try await edit("mkdir sub; echo x > 'sub/a b'")
    for script in [
      "cd w/sub; docwatch show 'a b'", "docwatch show 'w/sub/a b'", "docwatch -C w/sub show 'a b'",
      "cd w/sub; docwatch show ../sub/./a\\ b",
    ] {
      #expect(try await sandbox.run(script) == "x\n")
    }
    #expect(try await sandbox.run("cd w/sub; docwatch ls").contains(" sub/a b"))
    #expect(try await sandbox.log("sub").map(\.path) == ["sub/a b"])
  }

  @Test func oddNamesStayText() async throws {
    try await edit(#"echo 1 > "x'); DROP TABLE paths; --%"; echo 2 > $'esc\e[2J\xff'"#)
    #expect(
      try await sandbox.run(
        #"docwatch -C w show $'esc\e[2J\xff'; docwatch -C w show "x'); DROP TABLE paths; --%""#)
        == "2\n1\n")
    #expect(try await !sandbox.run("docwatch -C w log").contains("\u{1B}"))
  }

  @Test func diffsGoThroughPatch() async throws {
    let start = try await now()
    try await edit("echo c >> f", "sed -i s/a/A/ f", "mv f g")
    let latest = try await sandbox.attempt("docwatch -C w diff g")
    #expect(latest.status == 1 && latest.output.hasSuffix("-a\n+A\n b\n c\n"))
    try await sandbox.run(
      "mkdir p; docwatch -C w show g --at \(start) > p/g; docwatch -C w diff g 1 | patch -d p -p1; cmp p/g w/g"
    )
    #expect(
      try await sandbox.attempt("docwatch -C w diff g 2 3 --words").output.contains("[-a-]{+A+}"))
    #expect(try await sandbox.run("docwatch -C w diff g --at now") == "")
  }

  @Test func aRestoreCanBeUndone() async throws {
    try await sandbox.run("cd w; echo unrecorded > f; docwatch restore f --version 1")
    #expect(try await sandbox.contents(of: "f") == ["a\nb\n", "unrecorded\n", "a\nb\n"])
    #expect(
      try await sandbox.log("f").map { "\($0.origin) \($0.overwritten)" } == [
        "external false", "external false", "restore false",
      ])
    #expect(
      try await sandbox.attempt("docwatch -C w restore f --version 99").errors.contains(
        "Cannot find version 99 of f"))
    #expect(
      try await sandbox.attempt("docwatch -C w restore f --at '2 days ago'").errors.contains(
        "history begins"))
  }

  @Test func aFolderIsRestoredToATime() async throws {
    try await edit(
      "mkdir d; echo 1 > d/gone; chmod 700 d/gone; : > d/empty; echo 1 > moved; echo 1 > same")
    let (then, listing) = (
      try await now(), "cd w; find . -type f -printf '%p %m ' -exec cksum {} ';' | sort"
    )
    let before = try await sandbox.run(listing)
    try await edit("echo 2 > f; rm -r d; mv moved there; echo 2 > new")
    let after = try await sandbox.run(listing)
    let plan = try await sandbox.run("docwatch -C w restore --at \(then) --dry-run")
    #expect(
      plan.split(separator: "\n").map { $0.split(separator: " ")[1...2].joined(separator: " ") }
        == [
          "remove new", "remove there", "restore d/empty", "restore d/gone", "restore f",
          "restore moved",
        ])
    #expect(try await sandbox.run(listing) == after)
    let undo = try await now()
    try await sandbox.run("docwatch -C w restore --at \(then)")
    #expect(try await sandbox.run(listing) == before)
    try await sandbox.run("docwatch -C w restore --at \(undo)")
    #expect(try await sandbox.run(listing) == after)
  }

  @Test func aTimeBeforeHistoryRemovesNothingThatWasFound() async throws {
    #expect(try await sandbox.run("docwatch -C w restore --at yesterday").contains("Left f"))
    #expect(sandbox.names() == ["f"])
  }

  @Test func aDeletedContainerIsRestored() async throws {
    try await sandbox.run("rm -r w; docwatch restore w/f --version 1")
    #expect(sandbox.read("w/f") == "a\nb\n")
    try await sandbox.run("rm -r w; docwatch restore w --at now")
    #expect(sandbox.read("w/f") == "a\nb\n")
  }

  @Test func aLargeFileIsListedWithoutContent() async throws {
    try await edit(
      "docwatch add --max-file-size 1KB", "seq 9999 > f", "chmod 600 f", "seq 9998 > f")
    #expect(try await sandbox.log("f").map(\.stored) == [true, false, false])
    #expect(try await sandbox.attempt("docwatch -C w show f").errors.contains("too large"))
    #expect(
      try await sandbox.attempt("docwatch -C w restore f --version 1").errors.contains(
        "could not be undone"))
    try await sandbox.run("seq 9998 | cmp - w/f")
  }

  @Test(arguments: ["docwatch -C w forget SECRETNAME2", "docwatch remove w --purge"])
  func erasingLeavesNoTrace(command: String) async throws {
    let daemon = try await sandbox.daemon()
    // Random bytes do not compress, so they are stored as they are.
    try await edit(
      "head -c 9000 /dev/urandom > ../secret; cp ../secret SECRETNAME1", "echo more >> SECRETNAME1",
      "mv SECRETNAME1 SECRETNAME2", "rm SECRETNAME2")
    let search = """
      python3 -c "import pathlib; s = open('secret', 'rb').read()
      d = b''.join(p.read_bytes() for p in pathlib.Path('home').rglob('*') if p.is_file())
      print(b'SECRETNAME' in d, any(s[i:i + 16] in d for i in range(0, 8900, 100)))"
      """
    #expect(try await sandbox.run(search) == "True True\n")
    try await sandbox.run(command)
    #expect(try await sandbox.run(search) == "False False\n")
    withExtendedLifetime(daemon) {}
  }

  @Test func forgettingOneFileLeavesItsCopiesAndExpiresCursors() async throws {
    try await edit("seq 2000 > a", "cp a b; echo more >> b", "cp a c", "rm a")
    let cursor = try await sandbox.run("docwatch -C w changes --since now | cut -c11-").dropLast()
    try await sandbox.run(
      "cd w; docwatch forget a; docwatch show b | cmp - b; docwatch show c | cmp - c")
    let answer = try await sandbox.attempt("docwatch -C w changes --json --since \(cursor)")
    #expect(
      answer.status == 2 && answer.output == "{\"event\":\"expired\"}\n"
        && answer.errors.contains("too old"))
    #expect(try sandbox.store().check() == [])
  }

  @Test func aNewerHistoryIsRefusedAndLeftAlone() async throws {
    let file = try sandbox.store().folder.text + "/history.sqlite"
    try await sandbox.run(
      "sqlite3 \(file) 'PRAGMA user_version = 2'; cp \(file) before; echo c >> w/f")
    for command in ["log", "add", "forget f"] {
      let answer = try await sandbox.attempt("docwatch -C w \(command)")
      #expect(answer.status == 2 && answer.errors.contains("a later release"))
    }
    try await sandbox.run("cmp \(file) before")
  }

  @Test func rescueMergesOrLeavesAConflict() async throws {
    try await edit("echo ours >> f", #"printf 'theirs\na\nb\n' > f"#)
    #expect(try await sandbox.run("docwatch -C w log").contains("[overwritten]"))
    #expect(try await sandbox.run("docwatch -C w status").contains("f  overwritten"))
    try await sandbox.run("docwatch -C w rescue f")
    #expect(sandbox.read("w/f") == "theirs\na\nb\nours\n")
    #expect(try await sandbox.log().allSatisfy { !$0.overwritten })

    try await edit(
      "sed -i 's/^a$/a one two/' f", "sed -i 's/a one two/a/; $a more' f", "sed -i '/^a$/d' f")
    #expect(try await sandbox.attempt("docwatch -C w rescue f").status == 1)
    #expect(try await sandbox.run("cat w/f.conflict-*").contains("a one two"))
  }

  @Test(arguments: [("--mine", "a\nb\n"), ("--theirs", "a\nB\n"), ("--edit", "a\nb\nB\n")])
  func conflictsAreListedAndResolved(choice: String, result: String) async throws {
    for copy in ["f.conflict-20260105-100000", "f.sync-conflict-20260105-100000-ABCDEFG"] {
      try await sandbox.run(#"printf 'a\nb\n' > w/f; printf 'a\nB\n' > w/"# + copy)
      let listed = try await sandbox.attempt("docwatch -C w conflicts --json")
      #expect(listed.status == 1 && listed.output == "{\"path\":\"f\",\"copy\":\"\(copy)\"}\n")
      #expect(try await sandbox.run("docwatch ls w").contains("f  conflicted"))
      #expect(
        try await sandbox.attempt("EDITOR=true docwatch -C w resolve f --edit").errors.contains(
          "markers"))
      try await sandbox.run(
        "EDITOR='sed -i /^[\\<=\\>]/d' docwatch -C w resolve f \(choice); docwatch -C w conflicts")
      #expect(sandbox.read("w/f") == result && sandbox.names() == ["f"])
      #expect(try await sandbox.contents(of: copy) == ["a\nB\n"])
    }
  }

  @Test func getAndSetTouchOneKey() async throws {
    try sandbox.write("{\n  // note\n  \"a\": {\"b\": 1}\n}\n", to: "w/s.json")
    try await sandbox.run(
      "cd w; docwatch set s.json a.b -5; for i in 1 2 3 4; do docwatch set s.json k$i v & done; wait"
    )
    #expect(
      try await sandbox.run("cd w; for k in a k1 k2 k3 k4; do docwatch get s.json $k; done")
        == "{\"b\":-5}\nv\nv\nv\nv\n")
    #expect(sandbox.read("w/s.json")?.contains("// note") == true)
    #expect(try await sandbox.attempt("docwatch -C w get s.json nothing").status == 1)
    #expect(try await sandbox.attempt("docwatch -C w set f a 1").errors.contains("Cannot change f"))
    #expect(sandbox.read("w/f") == "a\nb\n")
  }

  @Test func statusShowsWhatAppsHaveOpen() async throws {
    let container = try sandbox.patientContainer()
    try sandbox.write("{", to: "w/bad.json")
    let documents = (
      try container.open("f", default: ""), try container.open("bad.json", default: [Int]())
    )
    documents.0.value += "more\n"
    let app = try sandbox.probe()
    try await app.ask("open g", "set x", "save")
    for command in ["status", "ls"] {
      let output = try await sandbox.run("docwatch -C w \(command)")
      #expect(
        output.contains("f  unsaved  open in") && output.contains("bad.json  unreadable  open in"))
      #expect(output.contains("g  open in DocwatchProbe (\(app.id))"))
    }
    app.signal(SIGKILL)
    try await app.finish()
    try await withExtendedLifetime(documents) { container }.close()
    #expect(try await !sandbox.run("docwatch -C w status").contains("open in"))
  }

  @Test func doctorFindsDamage() async throws {
    let daemon = try await sandbox.daemon()
    try await sandbox.run("docwatch -C w doctor")
    try await sandbox.run(
      "sqlite3 \(try sandbox.store().folder.text)/history.sqlite 'UPDATE contents SET data = substr(data, 1, 9)'"
    )
    let report = try await sandbox.attempt("docwatch -C w doctor")
    #expect(report.status == 1 && report.output.contains("damaged contents: 1"))
    #expect(try await sandbox.attempt("docwatch -C w show f").status == 2)
    #expect(try await sandbox.run("echo new > w/f; docwatch -C w show f") == "new\n")
    withExtendedLifetime(daemon) {}
  }
}
