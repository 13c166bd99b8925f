import Foundation
import TestSupport
import Testing

/// `checkpoint`, `run` and `undo`.
struct UndoCommandTests {
  private static let files: String = "mkdir d empty; seq 9 > f; seq 10 19 > d/g; seq 20 29 > h"
  /// Prints all that an undo must put back.
  private static let tree: String =
    #"find . -printf '%p %y %m %l\n' | sort; find . -type f | sort | xargs -d '\n' tail -n +1"#

  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @Test(
    arguments: [false, true],
    [
      "sed -i s/5/five/ f; rm -r d; mkdir -p new/in new/none; echo 1 | tee new/in/n > empty/n; mv h i; echo 30 >> i",
      "mv f t; docwatch log; mv h f; docwatch log; mv t h; mv d e",
      "mv f t; mkdir f; mv t f/x; mv d/g t; rmdir d; mv t d",
      "sed -i.bak s/1/one/ f; mv h h.1; docwatch log; echo new > h; ln f hard; ln -f f d/g",
      "mv d e; mkdir e/new; mv e/g e/new; mv h e; rm f",
      "chmod 600 f; chmod +x h; echo x >> d/g; chmod a-w d/g",
      "ln -s f link; rm h; ln -s d/g h; echo x >> link",
    ])
  func aRunIsUndoneAndSoIsTheUndo(withDaemon: Bool, script: String) async throws {
    let daemon = try await sandbox.register(Self.files, withDaemon: withDaemon)
    // A folder counts as the run's by its birth time, which is as coarse as the kernel's tick.
    let before = try await sandbox.inFolder("sleep 0.02; " + Self.tree)
    let summary = try await sandbox.attemptInFolder("docwatch run -- sh -c '\(script)'").errors
    #expect(summary.hasSuffix("To take this back: docwatch undo run-1\n"))
    let after = try await sandbox.inFolder("rmdir new/none 2> /dev/null || true; " + Self.tree)
    #expect(
      try await sandbox.inFolder("docwatch undo --dry-run > /dev/null; " + Self.tree) == after)
    #expect(
      try await sandbox.inFolder("docwatch undo").hasSuffix(
        "To take this back: docwatch undo undo-2\n"))
    #expect(try await sandbox.inFolder(Self.tree) == before)
    #expect(try await sandbox.attemptInFolder("docwatch undo").errors.contains("undone already"))
    #expect(try await sandbox.inFolder("docwatch undo undo-2 > /dev/null; " + Self.tree) == after)
    #expect(try await sandbox.inFolder("docwatch undo > /dev/null; " + Self.tree) == before)
    #expect(try await sandbox.log().allSatisfy { !$0.overwritten })
    withExtendedLifetime(daemon) {}
  }

  /// Each is a run, what is done later, and a check that must pass after the undo.
  @Test(
    arguments: [false, true],
    [
      ("mv f f.old; docwatch log; echo new > f", "rm f.old", "seq 9 | cmp - f"),
      (
        "mv f t; mv h f; mv t h", "echo mine >> f",
        "seq 9 | cmp - f; (seq 20 29; echo mine) | cmp - h"
      ),
      (
        "mv d e; rm e/gone", "echo mine > e/new",
        "[ ! -e e -a -f d/.git/HEAD -a -f d/new -a -f d/g -a -f d/gone ]"
      ),
      ("mv d/g d/gone empty; rm -r d", ":", "[ -d empty -a -f d/g ]"),
      ("ln -f ../master f", ":", "seq 9 | cmp - f; grep -q master ../master"),
      ("mv d x; ln -s x d; rm f; ln -s nowhere f", ":", "[ ! -L d -a -f d/g -a -f f ]"),
      (
        "sed -i s/1/one/ locked; mv h moved", ":",
        "grep -q 1 locked; [ $(stat -c %a locked) = 444 -a -f link -a -L link ]"
      ),
    ])
  func whatScriptsDoToNamesIsUndone(
    withDaemon: Bool, scripts: (run: String, later: String, check: String)
  ) async throws {
    let daemon = try await sandbox.register(
      Self.files
        + "; mkdir d/.git; touch d/.git/HEAD; seq 40 49 > d/gone; echo master > ../master; echo 1 > locked; chmod 444 locked; ln -s h link",
      withDaemon: withDaemon)
    try await sandbox.inFolder(
      "sleep 0.02; docwatch run -- sh -c '\(scripts.run)'; \(scripts.later); docwatch undo; \(scripts.check)"
    )
    withExtendedLifetime(daemon) {}
  }

  @Test(arguments: [
    (
      "docwatch checkpoint c; sed -i s/1/one/ f; docwatch forget f",
      "f: its history does not go back"
    ),
    (
      "echo n > .docwatchignore; echo 1 > n; docwatch run --name c -- sh -c 'rm .docwatchignore; sed -i s/1/2/ n'",
      "n: it was ignored"
    ),
    (
      "docwatch run --name c -- sh -c 'sed s/1/one/ f > f.new; rm f'; rm f.new",
      "f.new: it has been deleted since"
    ),
    ("docwatch run --name c -- ln -s d link", "link: it is a link to a folder"),
    (
      "touch d/g~; docwatch run --name c -- mv d e; mkdir d",
      "e: it was d, and ignored files such as e/g~ stay"
    ),
  ])
  func whatCannotBeUndoneSafelyIsLeftAndNamed(script: String, left: String) async throws {
    _ = try await sandbox.register(Self.files)
    let undo = try await sandbox.attemptInFolder("\(script); docwatch undo c")
    #expect(
      undo.status == 1 && undo.output.contains("Left \(left)") && !undo.output.contains("Removed"))
  }

  @Test func aRunThatDeletesTheWholeFolderSaysHowToGetItBack() async throws {
    _ = try await sandbox.register(Self.files)
    let errors = try await sandbox.attempt("docwatch -C w run -- rm -r w").errors
    try await sandbox.run(String(try #require(errors.firstMatch(of: /`(docwatch restore .*)`/)).1))
    #expect(sandbox.names() == ["d", "f", "h"])
  }

  @Test func anUndoThatHasFailedCanBeTriedAgain() async throws {
    _ = try await sandbox.register(Self.files)
    let failed = try await sandbox.attemptInFolder(
      "docwatch run -- rm d/g; chmod 555 d; \(Sandbox.unprivileged) docwatch undo")
    #expect(failed.status == 2 && failed.errors.contains("permission denied"))
    try await sandbox.inFolder("chmod 755 d; docwatch undo; seq 10 19 | cmp - d/g")
  }

  @Test func laterEditsStayAndWhatOverlapsIsNamed() async throws {
    _ = try await sandbox.register(Self.files)
    let undo = try await sandbox.attemptInFolder(
      """
      docwatch run -- sh -c 'sed -i "s/2/two/; s/7/seven/" f; echo run > new; echo run > moved; rm h; mv d/g g' 2> /dev/null
      sed -i 's/seven/SEVEN/; s/4/four/' f; echo mine >> new; mv moved kept; echo mine > h; sed -i s/15/mine/ g; docwatch undo
      """)
    #expect(undo.status == 1)
    #expect(
      undo.output.split(separator: "\n").filter { $0.hasPrefix("Left") } == [
        "Left part of f: a later edit overlaps at line 7",
        "Left h: another file has taken its place",
        "Left kept: it was moved after it had been created",
        "Left new: it was edited after it had been created",
      ])
    #expect(
      sandbox.read("w/f") == "1\n2\n3\nfour\n5\n6\nSEVEN\n8\n9\n"
        && sandbox.read("w/new") == "run\nmine\n")
    #expect(
      sandbox.read("w/d/g")?.contains("14\nmine\n16") == true && sandbox.read("w/h") == "mine\n")
  }

  @Test func undoTakesPathsSingleVersionsAndCheckpoints() async throws {
    _ = try await sandbox.register(Self.files)
    try await sandbox.inFolder(
      """
      docwatch checkpoint start; docwatch run --name job -- sh -c 'sed -i s/1/one/ f; docwatch log; sed -i s/9/nine/ f h d/g'
      docwatch undo job h; docwatch undo d; docwatch undo 4
      """)
    #expect(try await sandbox.inFolder("grep -rn '[a-z]'") == "f:9:nine\n")
    #expect(
      try await sandbox.inFolder(
        "echo new > n; docwatch undo start > /dev/null; grep -rc '[a-z]' | sort || true")
        == "d/g:0\nf:0\nh:0\n")
    #expect(
      try await sandbox.attemptInFolder("docwatch undo jbo").errors.contains("Did you mean 'job'?"))
    #expect(
      try await sandbox.attemptInFolder("docwatch undo 1").errors.contains(
        "does not have what was there before"))
  }

  @Test func aFolderRestoreSaysHowToUndoIt() async throws {
    _ = try await sandbox.register(Self.files)
    let before = try await sandbox.inFolder(
      "docwatch checkpoint c > /dev/null; echo 1 > n; rm f; echo x >> h; " + Self.tree)
    let hint = try await sandbox.run("docwatch -C w restore --at c | tail -1 | cut -d: -f2")
    #expect(sandbox.read("w/n") == nil)
    try await sandbox.run(hint)
    #expect(try await sandbox.inFolder(Self.tree) == before)
  }

  @Test func aFileThatARunOnlyUncoveredIsNotRemoved() async throws {
    _ = try await sandbox.register("echo mine > .docwatchignore; echo precious > mine")
    let undo = try await sandbox.attemptInFolder(
      "sleep 0.03; docwatch run -- rm .docwatchignore; docwatch undo")
    #expect(
      undo.status == 1 && sandbox.read("w/mine") == "precious\n"
        && sandbox.read("w/.docwatchignore") == "mine\n")
  }

  @Test func runPassesOnStreamsArgumentsAndTheStatus() async throws {
    _ = try await sandbox.register("echo 1 > f")
    let ending = try await sandbox.attemptInFolder(
      #"echo in | docwatch run sh -c 'cat; echo "$0" > f; exit 7' --json"#)
    #expect(
      ending.status == 7 && ending.output == "in\n" && ending.errors.contains("modified  f\n"))
    #expect(try await sandbox.log().map(\.app) == [nil, "sh"] && sandbox.read("w/f") == "--json\n")
    try await sandbox.inFolder("script -qec 'docwatch run -- test -t 0 -a -t 1' /dev/null")
    #expect(try await sandbox.attemptInFolder("docwatch run no-such-program").status == 127)
    #expect(try await sandbox.attemptInFolder("docwatch run ./f").status == 126)
    let outside = try await sandbox.attempt("docwatch run touch made")
    #expect(
      outside.status == 2 && outside.errors.contains("docwatch add") && sandbox.read("made") == nil)
  }

  @Test(arguments: [SIGTERM, SIGINT, SIGHUP])
  func aSignalReachesTheCommandAndTheRunCanStillBeUndone(signal: Int32) async throws {
    _ = try await sandbox.register("echo 1 > f")
    let run = try sandbox.start(
      "cd w; exec docwatch run -- sh -c 'echo 2 > f; echo ready; exec sleep 60'")
    _ = try await run.nextLine()
    #expect(try await sandbox.attemptInFolder("docwatch undo").errors.contains("has not ended"))
    run.signal(signal)
    #expect(try await run.finish().status == 128 + signal)
    #expect(try await sandbox.inFolder("docwatch undo > /dev/null; cat f") == "1\n")
  }

  @Test func aNameIsATimeAndTheLatestOfThatName() async throws {
    _ = try await sandbox.register("echo 1 > f")
    let shown = try await sandbox.inFolder(
      """
      for n in 2 3; do docwatch checkpoint draft > /dev/null; echo $n > f; done
      docwatch checkpoints --json | jq -r .name; docwatch show f --at draft; docwatch show f --at draft~1
      docwatch log --since draft | wc -l; docwatch checkpoint draft --remove > /dev/null; docwatch checkpoints | wc -l
      """)
    #expect(shown == "draft\ndraft~1\n2\n1\n1\n1\n")
    for name in ["12", "monday", "''", "$'a\\eb'"] {
      #expect(
        try await sandbox.attemptInFolder("docwatch checkpoint \(name)").status == 2, "\(name)")
    }
  }
}
