import DocwatchSync
import DocwatchSystem
import Foundation
import TestSupport
import Testing

@testable import DocwatchSyncthing

/// Syncthing as people really set it up.
struct SyncthingQuirkTests {
  @Test func theLinesGoAfterAnEscapeAndAFailedEnableLeavesNothing() async throws {
    let machine = try await Cluster(["http"], enabled: 0)[0]
    let sandbox = machine.sandbox
    let (rules, enable) = (
      "// mine\n#escape=|\n*.o\n", "docwatch -C w sync enable --syncthing-home syncthing"
    )
    try sandbox.write(rules, to: "w/.stignore")
    #expect(try await sandbox.attempt("docwatch add w; rm -r w/.stfolder; \(enable)").status == 2)
    let status = try await sandbox.run("docwatch -C w sync status --syncthing-home syncthing")
    #expect(
      status.contains("not enabled")
        && status.contains("has stopped the folder: folder marker missing"))
    #expect(sandbox.names() == [".stignore"] && sandbox.read("w/.stignore") == rules)

    #expect(
      try await sandbox.attempt("mkdir w/.stfolder; touch w/.docwatch; \(enable)").status == 2)
    #expect(sandbox.read("w/.stignore") == rules)

    try await sandbox.run("rm w/.docwatch; \(enable); \(enable)")
    #expect(
      sandbox.read("w/.stignore")?.split(separator: "\n").map { $0.prefix(4) } == [
        "// m", "#esc", "// A", "(?d)", "*.o",
      ])
    #expect(try await !sandbox.run("docwatch -C w sync status").contains("stopped"))
  }

  /// Nothing shows whether the third device had an edit too, whose copy had the name of the first one's.
  @Test func aDeviceThatMayHaveLostInTheSameSecondIsNamed() async throws {
    let cluster = try await Cluster(["http", "http", "http"], enabled: 1)
    try await cluster.share(["n.md": "one\ntwo\nthree\n"])
    try await cluster.connect(0, false)
    try await cluster[0].edit("sed -i s/one/ONE/ n.md")
    try await cluster[0].waitForStep(on: "n.md")
    try await cluster[1].edit("sed -i s/three/THREE/ n.md")
    // The winner has to come by way of the third, or that could connect only after the conflict.
    try await eventually { cluster[2].files == cluster[1].files }
    try await cluster[1].stopSyncthing()
    try await cluster.connect(0, true)
    try await eventually {
      try await cluster[0].sandbox.run("docwatch -C w sync status")
        .contains("may have dropped an edit of n.md that was made on device 2")
    }
  }

  @Test func aRelativeFolderAndAnAddressOnTheCommandLineAreFound() async throws {
    let machine = try await Cluster(["unix"], enabled: 0)[0]
    let sandbox = machine.sandbox
    try await machine.stopSyncthing()
    try await sandbox.run(
      "sed -i 's|path=\"[^\"]*/w\"|path=\"w\"|; s|gui.sock|nowhere.sock|' syncthing/config.xml")
    try await machine.startSyncthing("--gui-address=unix://\(machine.settings.address)")
    try await machine.enable()
    try sandbox.write("x", to: "w/f")
    try await machine.waitForStep(on: "f")
  }

  @Test func statusNamesFilesThatDoNotSync() async throws {
    let machine = try await Cluster(["http"])[0]
    try await machine.edit(
      #"echo a > $'caf\xc3\xa9'; echo b > $'cafe\xcc\x81'; echo c > $'bad\xff'; docwatch status"#)
    let status = try await machine.sandbox.run("docwatch -C w sync status")
    #expect(
      status.contains("Two files are called caf") && status.contains("Syncthing cannot sync bad"))
  }

  @Test func aRecordIsAsReadableAsItsDocument() async throws {
    let sandbox = try Sandbox()
    try await sandbox.run(
      "cd w; touch shared private; chmod 660 shared; chmod 600 private; chmod 2770 .")
    let records = RecordFolder(root: BytePath(sandbox.root).appending("w"), device: "ABCDEFG")
    let files =
      try [records.announce()]
      + ["shared", "private"].compactMap { try records.publish(.init(path: $0), of: $0) }
    let modes = try await sandbox.run(
      "cd w; stat -c %a \(files.map(\.text).joined(separator: " ")) .docwatch/*")
    #expect(modes == "660\n660\n600\n2770\n")
  }

  @Test func abandonedDownloadsAndArchivedRecordsAreCleared() async throws {
    let machine = try await Cluster(["http"], enabled: 0)[0]
    let sandbox = machine.sandbox
    try await machine.rest(
      "config/folders/notes", #"-X PATCH -d '{"versioning":{"type":"trashcan"}}'"#)
    try await eventually {
      (try? await machine.edit("mkdir -p .docwatch/PEER; touch .docwatch/PEER/r.json")) != nil
    }
    try await machine.edit(
      """
      rm .docwatch/PEER/r.json; mkdir -p .stversions/.docwatch/PEER
      touch .docwatch/PEER/.syncthing.r.json.tmp .syncthing.unknown.tmp .stversions/{n.md,.docwatch/PEER/r.json}
      """)
    let root = BytePath(sandbox.root).appending("w")
    let syncthing = try Syncthing(home: root.parent.appending("syncthing"), container: root)
    try Leftovers(syncthing: syncthing, root: root).clear(alsoIn: [""])
    #expect(
      try await sandbox.run("cd w; find . -type f -not -path './.stfolder/*' | sort")
        == "./.stversions/n.md\n./.syncthing.unknown.tmp\n")
  }
}
