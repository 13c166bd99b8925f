import Docwatch
import Foundation
import TestSupport
import Testing

struct DaemonTests {
  private let sandbox: Sandbox

  init() async throws {
    sandbox = try Sandbox()
    try await sandbox.run("echo one > w/f; docwatch add w")
  }

  @Test func vimsVersionsComeBackAfterDeletion() async throws {
    let daemon = try await sandbox.daemon()
    for (step, keys) in ["normal otwo", "set ff=dos", "set noeol nofixeol bomb"].enumerated() {
      try await sandbox.run(
        "cp w/f v\(step); vim -u NONE -N -es -c 'set backup' -c '\(keys)' -c wq w/f; docwatch -C w status"
      )
    }
    try await sandbox.run("mv w/f v3")
    let log = try await sandbox.log()
    #expect(log.map(\.event) == ["found", "modified", "modified", "modified", "deleted"])
    for (step, version) in log.dropLast().enumerated() {
      try await sandbox.run(
        "docwatch -C w restore f --version \(version.version); cmp w/f v\(step); rm w/f")
    }
    withExtendedLifetime(daemon) {}
  }

  @Test func aKillDuringAStormLosesNoNewestVersion() async throws {
    var random = SeededRandom()
    let storm = try sandbox.start(
      """
      exec python3 -c "
      import os, random, select, sys
      random.seed(\(random.next()))
      done = []
      while not select.select([sys.stdin], [], [], 0.0005)[0]:
          a, b = (f'w/d{random.randrange(5)}/{random.randrange(40)}' for _ in 'ab')
          for p in a, b: os.makedirs(os.path.dirname(p), exist_ok=True)
          what = random.randrange(10)
          if what == 0 and os.path.exists(a):
              os.remove(a)
              done.append('removal')
          elif what == 1 and os.path.exists(a):
              os.rename(a, b)
              done.append('rename')
          else:
              mode = random.choice('aw')
              done.append('creation' if not os.path.exists(a) else 'append' if mode == 'a' else 'rewrite')
              with open(a, mode) as f: f.write(f'{random.random():.9f}')
      print(*done)
      "
      """)
    let tally = Tally(expecting: [
      "creation", "append", "rewrite", "rename", "removal", "kill", "kill of a ready daemon",
    ])
    for round in 0..<rounds(4) {
      // The first is past its start for certain, and the others may be killed while catching up.
      let daemon = round == 0 ? try await sandbox.daemon() : try sandbox.start("exec docwatchd")
      try await Task.sleep(for: .milliseconds(100 + random.below(600)))
      daemon.signal(SIGKILL)
      let ending = try await daemon.finish()
      try #require(ending.status == -SIGKILL, "\(ending.errors)")
      tally.count("kill")
      tally.count("kill of a ready daemon", if: ending.errors.contains("Ready"))
    }
    let ending = try await storm.finish()
    #expect(ending.status == 0)
    for kind in ending.output.split(whereSeparator: \.isWhitespace) { tally.count(String(kind)) }
    try tally.requireEveryKind()
    let daemon = try await sandbox.daemon()
    // Read here, since a command could mend what the daemon has missed.
    let store = try sandbox.store()
    let files = try await sandbox.run("cd w; find . -type f -printf '%P\\n' | LC_ALL=C sort").split(
      separator: "\n")
    #expect(
      try store.read { try $0.knownFiles(after: "", limit: 9999) }.map(\.path.text)
        == files.map(String.init))
    for file in files {
      #expect(try store.texts(BytePath(String(file))).last == sandbox.read("w/\(file)"))
    }
    #expect(try store.check() == [])
    withExtendedLifetime(daemon) {}
  }

  @Test func aVersionIsRecordedOnceWhoeverSawIt() async throws {
    let daemon = try await sandbox.daemon()
    let (writer, reader) = (try sandbox.probe(), try sandbox.probe())
    try await reader.ask("value")
    for step in 0..<30 { try await writer.ask("set \(step % 3)", "save") }
    let log = try await sandbox.log("f")
    #expect(log.map(\.origin) == ["external"] + Array(repeating: "app", count: 30))
    #expect(log.allSatisfy { !$0.overwritten })
    withExtendedLifetime(daemon) {}
  }

  @Test func itFindsWhatChangedWhileItWasDown() async throws {
    try await sandbox.run(
      "cd w; echo 1 > a; echo 1 > b; docwatch status; echo two > f; mv a moved; rm b; echo 1 > new")
    let daemon = try await sandbox.daemon()
    let log = try sandbox.store().read {
      try $0.versions(matching: VersionFilter(folder: ""), limit: 4)
    }
    #expect(
      Set(log.map { "\($0.event) \($0.path)" }) == [
        "modified f", "renamed moved", "deleted b", "created new",
      ])
    withExtendedLifetime(daemon) {}
  }

  @Test func sigtermFinishesItsWork() async throws {
    let daemon = try await sandbox.daemon()
    try sandbox.write("last words", to: "w/new")
    daemon.signal(SIGTERM)
    #expect(try await daemon.finish().status == 0)
    #expect(try sandbox.store().texts("new") == ["last words"])
  }

  @Test func startAndStop() async throws {
    let script = """
      trap 'docwatch daemon stop' EXIT
      mkdir run
      XDG_RUNTIME_DIR=$PWD/run docwatch daemon start
      test -S run/docwatch/*.sock
      pid() { docwatch daemon status --json | grep -o '"pid":[0-9]*' | cut -d: -f2; }
      first=$(pid)
      docwatch daemon start | grep already
      docwatchd 2>&1 | grep "another one is running (process $first)"
      kill -9 "$first"
      while docwatch daemon status; do :; done
      XDG_RUNTIME_DIR=$PWD/run docwatch daemon start | grep "watching   $PWD/w"
      second=$(pid)
      docwatch daemon stop
      test ! -e /proc/$second/fd/0 -a -z "$(ls run/docwatch)"
      docwatch daemon status || test $? = 1
      """
    try await sandbox.run(script)
  }

  @Test func systemdAcceptsTheUnitAndHearsOfReadiness() async throws {
    let output = try await sandbox.run("XDG_STATE_HOME=\"$PWD/a b%\" docwatch daemon install")
    #expect(output.contains("systemctl --user enable --now docwatch.service"))
    let verify =
      "XDG_RUNTIME_DIR=$PWD systemd-analyze --user verify home/.config/systemd/user/docwatch.service 2>&1"
    #expect(try await sandbox.run(verify) == "")
    let heard = try await sandbox.run(
      """
      python3 -c "
      import os, socket, subprocess
      s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); s.bind('notify')
      d = subprocess.Popen(['docwatchd'], env=dict(os.environ, NOTIFY_SOCKET=os.path.abspath('notify')))
      print(s.recv(99).decode()); d.terminate(); print(s.recv(99).decode(), d.wait())"
      """)
    #expect(heard == "READY=1\nSTOPPING=1 0\n")
  }

  @Test func anUnmountedContainerIsAWarning() async throws {
    try sandbox.write(
      """
      mkdir disk m; echo 1 > disk/a; mount --bind disk m; docwatch add m
      docwatchd 2> log & trap "kill $!" EXIT
      until grep -q Ready log; do sleep 0.01; done
      umount -l m; echo two > w/f; echo 2 > disk/a
      docwatch -C m status 2>&1 | grep unmounted
      test "$(docwatch -C w show f)" = two
      mount --bind disk m
      docwatch -C m log --json > versions
      """, to: "steps")
    try await sandbox.run("\(Sandbox.isolated) bash -e steps")
    let versions: [LoggedVersion] = try await sandbox.lines("cat versions")
    #expect(versions.map(\.event) == ["modified", "found"])
  }

  @Test func aMovedOrUnreadableContainerIsNoDeletion() async throws {
    let daemon = try sandbox.start("exec \(Sandbox.unprivileged) docwatchd")
    try await eventually { daemon.errors.contains("Ready") }
    for (away, back) in [("mv w away", "mv away w"), ("chmod 0 w", "chmod 700 w")] {
      #expect(try await sandbox.run("\(away); docwatch -C w status 2>&1").contains("Cannot watch"))
      #expect(try await sandbox.run("\(back); docwatch -C w status").contains("Daemon   watching"))
    }
    #expect(try await sandbox.log().map(\.event) == ["found"])
  }

  @Test func aDamagedHistoryStartsAfreshWithWhatIsThere() async throws {
    try await sandbox.run("seq 9999 > \(try sandbox.store().folder.text)/history.sqlite")
    let daemon = try await sandbox.daemon()
    #expect(daemon.errors.contains("set aside"))
    #expect(try sandbox.store().texts() == ["one\n"])
  }

  @Test func aContainerAroundTheStateFolderDoesNotRecordThat() async throws {
    let daemon = try await sandbox.daemon()
    try await sandbox.run("echo 1 > home/a; docwatch add home; echo 2 > home/a")
    let log: [LoggedVersion] = try await sandbox.lines("docwatch -C home log --json")
    #expect(log.map(\.path) == ["a", "a"])
    withExtendedLifetime(daemon) {}
  }

  @Test func theCommandRunsOnAConflictAndAnOverwrite() async throws {
    try sandbox.write("#!/bin/sh\n{ echo \"$#: $1 $2\"; cat; } >> \"$SANDBOX/heard\"\n", to: "hook")
    try await sandbox.run("chmod +x hook; docwatch add w --notify ./hook '$(exit)'")
    let daemon = try await sandbox.daemon()
    try await sandbox.run(
      "cd w; echo two >> f; docwatch status; echo one more > f; echo x > '`x`.conflict-20260105-100000'"
    )
    try await eventually { sandbox.read("heard")?.count { $0 == "\n" } == 4 }
    let heard = try #require(sandbox.read("heard"))
    #expect(heard.contains("2: $(exit) Conflicting edits of \(sandbox.path("w/`x`"))"))
    #expect(heard.contains(#""event":"overwritten","path":"f","version":"2""#))
    withExtendedLifetime(daemon) {}
  }
}
