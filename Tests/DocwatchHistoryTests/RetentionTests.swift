import Docwatch
import Foundation
import TestSupport
import Testing

@testable import DocwatchHistory

/// What history drops, and what it must not.
struct RetentionTests {
  private let sandbox: Sandbox
  private let store: HistoryStore
  private let day: Double = 86400

  init() throws {
    sandbox = try Sandbox()
    store = try sandbox.store()
  }

  /// Records versions at so many minutes past a full hour, so many days ago.
  private func see(_ versions: [(minute: Double, text: String)], daysAgo: Double) throws {
    let sinceHour = Date().timeIntervalSince1970.truncatingRemainder(dividingBy: 3600)
    for (minute, text) in versions {
      try store.see(text, ago: daysAgo * day + sinceHour - minute * 60, origin: .app)
    }
  }

  @Test func aHeavyFileGivesWayFirstAndStatusSaysSo() async throws {
    let status = try await sandbox.inFolder(
      """
      docwatch add --max-size 1MB > /dev/null
      for n in 1 2 3; do echo $n > note; sync; done
      for n in $(seq 9); do head -c 120000 /dev/urandom > big; sync; done
      head -c 50000 /dev/urandom > gone; sync; rm gone; docwatch status
      """)
    #expect(try await sandbox.contents(of: "note") == ["1\n", "2\n", "3\n"])
    #expect((4..<9).contains(try await sandbox.log("big").count))
    #expect(status.contains(/size limit has dropped.*\n.*KiB  big\n.*KiB  gone \(deleted\)/))
    #expect(status.contains("1 deleted file. `docwatch forget --deleted`"))
    let before = store.sizeOnDisk
    try await sandbox.inFolder("docwatch forget --deleted")
    #expect(
      try await sandbox.recordedPaths() == ["big", "note"] && store.sizeOnDisk < before - 45000)
  }

  @Test func forgettingDeletedFilesLeavesOneThatHadTheirNameBefore() async throws {
    _ = try await sandbox.register("echo first > a")
    try await sandbox.inFolder(
      "mv a b; sync; echo other > a; sync; rm a; docwatch forget --deleted")
    #expect(try await sandbox.log("b").map(\.event) == ["found", "renamed"])
    #expect(try await sandbox.attemptInFolder("docwatch grep other").status == 1)
    try await sandbox.inFolder(
      "mv b b.old; sync; echo new > b; sync; rm b.old; docwatch forget --deleted")
    #expect(try await sandbox.contents(of: "b").first == "first\n")
    #expect(try store.check() == [])
  }

  @Test func oneCommandWithTheClockFarAheadDropsNothing() async throws {
    _ = try await sandbox.register("echo 1 > f")
    // Not libfaketime, with which a program hangs under ThreadSanitizer.
    let ahead = try await sandbox.preloading(
      """
      #include <sys/syscall.h>
      #include <time.h>
      #include <unistd.h>
      int clock_gettime(clockid_t clock, struct timespec *time) {
        int result = syscall(SYS_clock_gettime, clock, time);
        if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) time->tv_sec += 60 * 86400;
        return result;
      }
      """)
    try await sandbox.run("[ $(\(ahead) date +%s) -gt $(date -d '59 days' +%s) ]")
    try await sandbox.inFolder(
      """
      for n in 2 3; do echo $n > f; sync; done; docwatch checkpoint here
      for command in status add; do \(ahead) docwatch $command; done; sync
      """)
    #expect(try await sandbox.contents(of: "f") == ["1\n", "2\n", "3\n"])
    #expect(try await sandbox.inFolder("docwatch checkpoints").hasPrefix("here"))
  }

  @Test(arguments: [false, true])
  func timesRecoverFromAClockThatWasAhead(withDaemon: Bool) async throws {
    let daemon = try await sandbox.register("echo 1 > f", withDaemon: withDaemon)
    try await sandbox.inFolder("echo 2 > f; docwatch checkpoint ahead; echo 3 > f; sync")
    try await sandbox.run(
      """
      sqlite3 -cmd '.timeout 5000' \(store.folder.text)/history.sqlite \
        'UPDATE versions SET time = time + 86400000000000 WHERE id > 1; UPDATE checkpoints SET start = start + 86400000000000'
      """)
    let shown = try await sandbox.inFolder(
      "echo 4 > f; for t in now ahead; do docwatch show f --at $t; done")
    #expect(shown == "4\n2\n")
    #expect(try store.texts() == ["1\n", "2\n", "3\n", "4\n"])
    #expect(try store.log().allSatisfy { $0.time < Date() + 3 })
    withExtendedLifetime(daemon) {}
  }

  @Test func aJumpOfTheClockIsBelievedAfterADayOfRunning() throws {
    try store.see("old", ago: 9)
    try store.see("new", ago: 8)
    func tidy(day: Int, uptimeHours: Int) throws -> Int {
      let time = Timestamp.now + .seconds(day * 86400 + uptimeHours * 3600)
      try store.tidy(at: ClockReading(time: time, uptime: .seconds(uptimeHours * 3600)))
      return try store.texts().count
    }
    #expect(try tidy(day: 0, uptimeHours: 0) == 2)
    // The clock goes back on its first claim, so the second starts afresh.
    #expect(
      try [
        tidy(day: 60, uptimeHours: 1), tidy(day: 0, uptimeHours: 20),
        tidy(day: 60, uptimeHours: 30),
      ] == [2, 2, 2])
    // A restart in between does not.
    #expect(try [tidy(day: 60, uptimeHours: 50), tidy(day: 70, uptimeHours: 5)] == [2, 1])
  }

  @Test(arguments: [1800, 7200, 50 * 365 * 86400])
  func aClockThatIsBehindChangesNoTimes(seconds: Int) throws {
    try store.see("old", ago: 9)
    try store.see("new", ago: 8)
    try store.tidy()
    let before = try store.log()
    try store.tidy(
      at: ClockReading(time: .now - .seconds(seconds), uptime: ClockReading.now.uptime))
    try store.tidy()
    #expect(try store.log() == before)
  }

  @Test(arguments: [3.0, 9.0])
  func thinningSparesAParagraphThatStoodForAWhile(daysAgo: Double) throws {
    let kept = "intro\nthe lost paragraph that mattered\n"
    try see(
      [
        (1, "intro\n"), (2, "intro\n\n"), (5, "intro\nthe lost\n"), (6, kept),
        (35, "intro\nthe lost paragraph\n"),
        (36, "intro\na slip\n"), (37, "intro\nlast\n"), (50, "intro\nlast words\n"),
        (60 * 30, "intro\nlast words now\n"),
      ], daysAgo: daysAgo)
    for _ in 0..<2 {
      try store.tidy()
      #expect(
        try store.texts() == ["intro\n", kept, "intro\nlast words\n", "intro\nlast words now\n"])
    }
  }

  @Test func keepAllThinsNothing() throws {
    store.record.keepsAll = true
    try see((1...9).map { (Double($0), "text \($0)") }, daysAgo: 9)
    try store.tidy()
    #expect(try store.texts().count == 9)
    store.record.keepsAll = false
    try store.tidy()
    #expect(try store.texts() == ["text 1", "text 9"])
  }

  @Test func whatACheckpointNeedsStaysUntilItIsRemovedOrExpires() throws {
    try see((1...9).map { (Double($0), "text \($0)") }, daysAgo: 9)
    let times = try store.log().map(\.timestamp)
    let checkpoint = Checkpoint(
      number: 1, name: "c", kind: .run, start: times[3], end: times[5] + .seconds(1), command: nil,
      undoes: nil)
    try store.write { try $0.add(checkpoint) }
    store.record.limits.size = 0
    try store.tidy()
    #expect(try store.texts() == ["text 4", "text 6", "text 9"])
    store.record.limits = HistoryLimits(age: .seconds(86400))
    try store.tidy()
    #expect(try store.texts() == ["text 9"] && store.read { try $0.checkpoints() } == [])
  }

  /// These are the statements of the first release.
  @Test func theFirstReleaseIsToldThatItNeedNotTidy() async throws {
    _ = try await sandbox.register("echo 1 > f")
    let answers = try await sandbox.run(
      """
      sqlite3 \(store.folder.text)/history.sqlite "
        DELETE FROM facts WHERE name = 'tidied_at'; INSERT INTO facts VALUES ('tidied_at', 5);
        SELECT strftime('%s') - value / 1000000000 < 60 FROM facts WHERE name = 'tidied_at'"
      """)
    #expect(try answers == "1\n" && store.read { try $0.fact(.tidiedAt) } == 5)
  }
}
