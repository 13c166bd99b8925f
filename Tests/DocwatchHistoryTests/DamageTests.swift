import Docwatch
import Foundation
import TestSupport
import Testing

/// A history on a disk that has let it down.
struct DamageTests {
  private let sandbox: Sandbox
  private let database: String

  init() throws {
    sandbox = try Sandbox()
    database = try sandbox.store().folder.text + "/history.sqlite"
  }

  private func fill() async throws {
    _ = try await sandbox.register("echo 1 > f; echo gone > g; chmod 600 g")
    try await sandbox.inFolder(
      "echo 2 > f; docwatch checkpoint c; mv f h; rm g; sync; echo 3 > h; sync")
  }

  private func spoil(_ table: String) async throws {
    try await sandbox.run(
      """
      page=$(sqlite3 \(database) "SELECT max(pageno) FROM dbstat WHERE name = '\(table)' AND pagetype = 'leaf'")
      yes | head -c 4096 | dd of=\(database) bs=4096 seek=$((page - 1)) conv=notrunc
      """)
  }

  @Test(
    arguments: ["versions_by_path", "sqlite_autoindex_paths_1"],
    ["true", "docwatch log; echo 4 > h; sync"])
  func doctorSalvagesAllBehindABadIndexPage(index: String, meanwhile: String) async throws {
    try await fill()
    try await spoil(index)
    let doctor = try await sandbox.attemptInFolder("\(meanwhile); docwatch doctor")
    #expect(doctor.output.contains("Salvaged 7 versions") && !doctor.output.contains("It has lost"))
    #expect(
      try await sandbox.contents(of: "h") == ["1\n", "2\n", "2\n", "3\n"]
        + (meanwhile == "true" ? [] : ["4\n"]))
    let back = try await sandbox.inFolder(
      "docwatch restore g > /dev/null; stat -c %a g; cat g; docwatch show h --at c")
    #expect(back == "600\ngone\n2\n")
    let again = try await sandbox.attemptInFolder("docwatch doctor; docwatch status").output
    #expect(
      again.contains("has been salvaged") && again.contains("is sound")
        && !again.contains("Damaged"))
  }

  @Test func aSalvagedRunCanBeUndoneBesideALaterOneOfItsName() async throws {
    _ = try await sandbox.register("seq 9 > f")
    try await sandbox.inFolder("docwatch run -- sed -i s/2/two/ f")
    try await spoil("versions_by_path")
    try await sandbox.inFolder(
      "docwatch log; docwatch run -- sed -i s/8/eight/ f; docwatch doctor || true")
    #expect(try await sandbox.log().map(\.app) == [nil, "sed", "sed"])
    #expect(
      try await sandbox.inFolder("docwatch undo run-1~2 > /dev/null; grep '[a-z]' f") == "eight\n")
  }

  /// The damage comes to light while the changed file is recorded, when the other has been passed over.
  @Test func aScanThatMeetsDamageStartsAgain() async throws {
    _ = try await sandbox.register("echo 1 > changed; echo 1 > other; sleep 0.1")
    try await spoil("versions_by_path")
    try await sandbox.inFolder("echo 2 > changed; docwatch run -- sed -i s/1/one/ other")
    #expect(try await sandbox.log().map(\.app) == [nil, nil, "sed"])
    #expect(
      try await sandbox.inFolder("docwatch undo > /dev/null; cat changed other") == "2\n1\n")
  }

  @Test func aRunThatMeetsDamageAtItsCheckpointDoesNotStart() async throws {
    _ = try await sandbox.register("echo 1 > f; sleep 0.1")
    try await spoil("sqlite_autoindex_checkpoints_1")
    let run = try await sandbox.attemptInFolder("docwatch run -- sed -i s/1/one/ f")
    #expect(run.status != 0 && run.errors.contains("set aside"))
    #expect(
      try await sandbox.inFolder(
        "docwatch run -- sed -i s/1/two/ f; cat f; docwatch undo > /dev/null; cat f") == "two\n1\n")
  }

  @Test func aFileAtANameThatAnotherHasLeftIsSalvagedAsNew() async throws {
    _ = try await sandbox.register("echo 1 > f")
    try await sandbox.inFolder("mv f g; docwatch status")
    try await spoil("versions_by_path")
    try await sandbox.inFolder("cp g f; docwatch log; docwatch doctor || true")
    #expect(try await sandbox.log("f").last?.event == "created")
  }

  @Test(arguments: ["contents", "versions"])
  func doctorSalvagesWhatABadTablePageLeaves(table: String) async throws {
    _ = try await sandbox.register("for n in $(seq 200); do echo $n $RANDOM > $n; done")
    try await sandbox.inFolder(
      "docwatch checkpoint c; for n in $(seq 200); do echo later > $n; done; sync")
    try await spoil(table)
    #expect(
      try await sandbox.attemptInFolder("docwatch doctor").output.contains(
        "Parts of it cannot be read"))
    #expect(try await sandbox.inFolder("docwatch show 1 --at c").hasPrefix("1 "))
    #expect(try await sandbox.log().count > 150 && sandbox.store().check() == [])
  }

  @Test func aDatabaseOfNoBytesIsSaid() async throws {
    try await fill()
    let status = try await sandbox.attemptInFolder(": > \(database); docwatch status")
    #expect(status.errors.contains("its file is empty") && status.output.contains("Damaged"))
    #expect(
      try await sandbox.attemptInFolder("docwatch doctor").output.contains("Salvaged 0 versions"))
  }

  @Test(arguments: ["forget big", "add --max-size 100KB", "remove --purge"])
  func aFullStateDiskCanBeReadAndFreed(command: String) async throws {
    try sandbox.write(
      """
      set -e; mount -t tmpfs -o size=8m none home; cd w; echo text > f; docwatch add > /dev/null
      for n in 1 2 3; do head -c 1000000 /dev/urandom > big; docwatch status > /dev/null; done
      echo small > big; docwatch status > /dev/null
      cat /dev/zero > ../home/filler || true
      echo unrecorded > g; docwatch show f; docwatch log | wc -l; docwatch grep text | wc -l
      docwatch \(command) > /dev/null
      [ $(df --output=avail ../home | tail -1) -gt 2000 ] && echo freed
      docwatch add > /dev/null; docwatch show g; docwatch doctor | grep -c 'is sound' || true
      """, to: "script")
    #expect(
      try await sandbox.run("\(Sandbox.isolated) bash script")
        == "text\n5\n1\nfreed\nunrecorded\n1\n")
  }

  /// FUSE stands in for NFS: both count as remote.
  @Test func aRemoteStateFolderGetsARollbackJournalAndALocalOneTheLog() async throws {
    try await fill()
    let mode = "sqlite3 \(database) 'PRAGMA journal_mode'"
    try sandbox.write(
      """
      set -e; mv home disk; mkdir home; bindfs --no-allow-other disk home; trap 'umount home' EXIT
      echo 4 > w/h; docwatch -C w log h | wc -l; \(mode); docwatch -C w forget g > /dev/null
      mkdir v; echo 1 > v/f; docwatch add v > /dev/null; find home -name '*-wal' -o -name '*-shm'
      """, to: "script")
    #expect(try await sandbox.run("\(Sandbox.isolated) bash script") == "5\ndelete\n")
    #expect(
      try await sandbox.run("rmdir home; mv disk home; docwatch -C w show h; \(mode)") == "4\nwal\n"
    )
  }
}
