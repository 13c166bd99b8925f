import Docwatch
import Foundation
import TestSupport
import Testing

/// What happens at the kernel's limits, in processes of their own.
struct LimitTests {
  @Test func convergesAfterARealOverflow() async throws {
    let sandbox = try Sandbox()
    func perl(_ code: String) -> String {
      "cd w; perl -e 'sub put { open F, \">$_[0]\" or die; print F $_[1]; close F } \(code)'"
    }
    try await sandbox.run(
      perl(#"mkdir $_ for 0..99; put $_ % 100 . "/$_", "a" for 0..24999; put "f", "old""#))
    let watch = try await WatchProcess(in: sandbox)
    let probe = try sandbox.probe()
    #expect(watch.fileCount == 25_001)
    #expect(try await probe.ask("value") == "old")

    for child in [watch.child, probe] { child.signal(SIGSTOP) }
    try await sandbox.run(
      perl(
        #"""
        put "new$_", "a" for 1..30000; put $_ % 100 . "/$_", "b" for 0..9999;
        unlink $_ % 100 . "/$_" for 10000..19999;
        """#) + "; touch -r f ../time; printf new > f; touch -r ../time f")
    for child in [watch.child, probe] { child.signal(SIGCONT) }

    let expected =
      (1...30000).map { "created new\($0)" } + (0..<10000).map { "modified \($0 % 100)/\($0)" }
      + (10000..<20000).map { "deleted \($0 % 100)/\($0)" } + ["modified f"]
    let events = try await watch.settledEvents().map(\.summary)
    #expect(events.count == expected.count)
    #expect(Set(events).symmetricDifference(expected).prefix(5).sorted() == [])
    try await eventually { try await probe.ask("value") == "new" }
  }

  @Test(arguments: [
    ("max_inotify_watches", 6, "max_user_watches"),
    ("max_inotify_instances", 0, "max_user_instances"),
  ])
  func pastALimitTheRestIsPolled(limit: String, value: Int, sysctl: String) async throws {
    let sandbox = try Sandbox()
    try await sandbox.run("for n in $(seq 20); do mkdir -p w/$n/a/b/c/d/e/f; done")
    let prefix =
      "\(Sandbox.isolated) sh -c 'echo \(value) > /proc/sys/user/\(limit); exec \"$@\"' -"
    let watch = try await WatchProcess(in: sandbox, "--poll-interval 0.05", prefix: prefix)
    let probe = try sandbox.probe(prefix)
    try await probe.ask("app test", "open 1/a/b/c/d/e/f/g", "value")

    try await sandbox.run("for n in $(seq 20); do echo x > w/$n/a/b/c/d/e/f/g; done")
    var events: [WatchProcess.Event] = []
    try await eventually {
      events += try await watch.settledEvents()
      return events.count { $0.event == "created" } == 20
    }
    try await eventually { try await probe.ask("value") == "x\n" }
    let warnings = try await probe.ask("warnings").split(separator: "\n").map(String.init)
    for messages in [events.compactMap(\.message), warnings] {
      #expect(messages.map { $0.contains("fs.inotify.\(sysctl)") } == [true])
    }
  }

  @Test func writesBehindAFuseMountArePolled() async throws {
    let sandbox = try Sandbox()
    try await sandbox.run("mkdir remote; echo old > remote/f")
    let mounted = """
      \(Sandbox.isolated) sh -c 'bindfs -f --no-allow-other -o attr_timeout=0,entry_timeout=0 remote w &
        until [ -e w/f ]; do sleep 0.01; done; exec "$@"' -
      """
    let watch = try await WatchProcess(in: sandbox, "--poll-interval 0.05", prefix: mounted)
    let probe = try sandbox.probe(mounted)
    #expect(try await probe.ask("app test", "value") == "old\n")
    try sandbox.write("new!\n", to: "remote/f")
    #expect(try await watch.child.nextLine().hasPrefix(#"{"event":"modified","path":"f","size":5"#))
    try await eventually { try await probe.ask("value") == "new!\n" }
  }

  @Test func anUnreadableFolderIsAWarningAndNoDeletion() async throws {
    let sandbox = try Sandbox()
    try await sandbox.run("mkdir w/a w/b; touch w/a/hidden w/b/kept; chmod 0 w/a")
    let watch = try await WatchProcess(in: sandbox, prefix: Sandbox.unprivileged)
    #expect(watch.fileCount == 1)
    try await sandbox.run("chmod 0 w/b; touch w/f")
    #expect(
      try await watch.settledEvents().map(\.summary).filter { !$0.contains("w/b:") } == [
        "warning Cannot watch \(sandbox.path("w/a")): permission denied.", "created f",
      ])
    try await sandbox.run("chmod 755 w/a w/b")
    #expect(try await watch.settledEvents().map(\.summary) == ["created a/hidden"])
  }

  @Test func whatChangedInABrieflyUnreadableFolderIsFoundAfterwards() async throws {
    let sandbox = try Sandbox()
    try await sandbox.run("mkdir -p w/a/b; touch w/a/b/gone")
    let watch = try await WatchProcess(in: sandbox, prefix: Sandbox.unprivileged)
    // A process that is inside already is not shut out.
    let inside = try sandbox.start(
      "cd w/a/b; chmod 0 ..; rm gone; touch new; echo; read; chmod 755 $SANDBOX/w/a")
    _ = try await inside.nextLine()
    #expect(try await watch.settledEvents().allSatisfy { $0.event == "warning" })
    try inside.send("")
    try await inside.finish()
    #expect(
      try await watch.settledEvents().map(\.summary).sorted() == [
        "created a/b/new", "deleted a/b/gone",
      ])
  }

  @Test func aMountOverTheFolderIsFollowed() async throws {
    let sandbox = try Sandbox()
    try sandbox.write("old", to: "w/f")
    let probe = try sandbox.probe(Sandbox.isolated)
    try await probe.ask(
      "sh docwatch watch --json w > events 2>&1 & until [ -s events ]; do sleep 0.01; done")
    #expect(try await probe.ask("value") == "old")
    for (script, value) in [
      ("mount -t tmpfs none w; printf mounted > w/f", "mounted"), ("umount -l w", "old"),
    ] {
      try await probe.ask("sh \(script)")
      try await eventually { try await probe.ask("value") == value }
      try await eventually {
        sandbox.read("events")?.split(separator: "\n").last?.contains("\"size\":\(value.count),")
          == true
      }
    }
  }

  @Test func aPathPastTheLimitIsAWarning() async throws {
    let sandbox = try Sandbox()
    let watch = try await WatchProcess(in: sandbox)
    try await sandbox.run(
      "cd w; touch f; n=$(printf %0200d 0); for _ in $(seq 25); do mkdir $n; cd $n; done; touch g")
    let events = try await watch.settledEvents()
    #expect(events.compactMap(\.path) == ["f"])
    #expect(events.compactMap(\.message).map { $0.contains("4095 bytes") } == [true])
    try await sandbox.run("rm -r w/0*")
  }

  @Test(arguments: [0, 1100])
  func descriptorsAreNeitherAProblemNorInherited(alreadyOpen: Int) async throws {
    let sandbox = try Sandbox()
    let probe = try sandbox.probe("prlimit --nofile=2048")
    try await probe.ask(
      "descriptors \(alreadyOpen)", "signals", "set mine", "save", "set mine 2", "save")
    #expect(try await probe.ask("sh ls /proc/self/fd") == "0\n1\n2\n3\n")
    #expect(try await probe.ask("sh echo new > w/f", "barrier", "value") == "new\n")
  }

  @Test func quietWhileIdle() async throws {
    let sandbox = try Sandbox()
    let watch = try await WatchProcess(in: sandbox)
    try sandbox.write("x", to: "w/f")
    _ = try await watch.settledEvents()
    let probe = try sandbox.probe()
    try await probe.ask("set y", "save", "barrier")
    // Left out: Swift's own pool, which only the test app uses, and a sanitizer's thread.
    let count = """
      for task in /proc/{\(watch.child.id),\(probe.id)}/task/*; do
        if grep -q docwatch.thread $task/comm || [ ${task##*/} = \(watch.child.id) ]; then
          grep ctxt $task/status
        fi
      done
      """
    try await eventually {
      let before = try await sandbox.run(count)
      try await Task.sleep(for: .milliseconds(1200))
      return try await sandbox.run(count) == before && before.split(separator: "\n").count >= 10
    }
  }
}
