import Docwatch
import DocwatchService
import DocwatchSync
import DocwatchWorkspace
import Foundation
import TestSupport
import Testing

@testable import DocwatchSyncthing

struct SyncSetupTests {
  @Test func enableNeedsAddAndDisableRemovesWhatItMade() async throws {
    let machine = try await Cluster(["http"], enabled: 0)[0]
    let sandbox = machine.sandbox
    try await sandbox.run(
      "mkdir -p w/sub home/.config; ln -s ../../syncthing home/.config; printf '*.o\\r\\nlast' > w/.stignore"
    )
    #expect(
      try await sandbox.attempt("docwatch -C w/sub sync enable").errors.contains(
        "run `docwatch add`"))
    let output = try await sandbox.run(
      "cd w/sub; docwatch add; docwatch sync enable; docwatch sync enable --json; docwatch sync status"
    )
    for part in [
      "w/sub/.docwatch/\(machine.device)", "w/.stignore", "set maxConflicts to -1",
      "docwatch daemon start",
    ] {
      #expect(output.contains(part))
    }
    #expect(sandbox.read("w/.stignore")?.ranges(of: ".docwatch-*.tmp").count == 1)

    try await machine.startDaemon()
    try sandbox.write("x", to: "w/sub/f")
    try await eventually { (try? await machine.rest("db/file?folder=notes&file=sub/f")) != nil }
    try await sandbox.run("docwatch -C w/sub sync disable")
    #expect(sandbox.names(in: "w/sub") == ["f"] && sandbox.read("w/.stignore") == "*.o\r\nlast")
    #expect(
      try await sandbox.attempt("mkdir x; docwatch add x; docwatch -C x sync enable").errors
        .contains("none of its folders"))
    #expect(try await !(output + machine.killDaemon()).contains(machine.settings.key))
    #expect(try await sandbox.attempt("grep -r \(machine.settings.key) home/.local w").status == 1)
  }

  @Test func aWrongKeyOrCertificateIsRefusedAndMendedWithoutARestart() async throws {
    let machine = try await Cluster(["https"], enabled: 0)[0]
    let sandbox = machine.sandbox
    try await sandbox.run(
      "mkdir copy; cp syncthing/{config.xml,https-cert.pem} copy; docwatch add w; docwatch -C w sync enable --syncthing-home copy"
    )
    #expect(
      try await sandbox.run("cp syncthing/cert.pem copy/https-cert.pem; docwatch -C w sync status")
        .contains("its certificate is not"))
    try await sandbox.run(
      "cp syncthing/https-cert.pem copy; sed -i s/\(machine.settings.key)/wrong/ copy/config.xml; echo x > w/f"
    )
    try await machine.startDaemon()
    try await eventually { machine.daemon?.errors.contains("refuses the API key") == true }
    try await sandbox.run("cp syncthing/config.xml copy")
    try await eventually { machine.daemon?.errors.contains("Syncing") == true }
    #expect(try await machine.killDaemon().ranges(of: "warning").count == 1)
  }

  @Test func badRecordsAreWaitedOutAndShareNothing() async throws {
    let machine = try await Cluster(["http"])[0]
    let sandbox = machine.sandbox
    func file(_ path: String, by device: String) -> String {
      "w/" + SyncLayout.record(of: BytePath(path), by: device).text
    }
    func ask(for content: String, at path: String, naming count: Int = 1) throws {
      let hash = ContentHash(of: Data(content.utf8))
      let id = #"{"hash":"\#(hash)","modified":1}"#
      let includes = Array(repeating: id, count: count - 1).joined(separator: ",")
      try sandbox.write(
        #"{"format":1,"path":"\#(path)","heard":{},"isIdle":false,"supplies":[],"at":\#(id),"wants":["\#(hash)"],"nodes":[{"id":\#(id),"author":"PEERXXX","isExact":false,"includes":[\#(includes)],"isAgreed":false}]}"#,
        to: file(path, by: "PEERXXX"))
    }
    try await sandbox.run(
      #"mkdir w/.docwatch/PEERXXX; echo '{"format":1}' > w/.docwatch/PEERXXX/device.json; echo ignored > w/.docwatchignore"#
    )
    let contents = [
      "text": "plain text", "binary": "\0binary", "ignored": "secret", "../outside": "outside",
    ]
    for (path, content) in contents { try sandbox.write(content, to: "w/\(path)") }
    for path in ["other", "crowded"] { try sandbox.write(path, to: "w/\(path)") }
    try sandbox.write(#"{"format":1,"path":"te"#, to: file("text", by: "PEERXXX"))
    try await sandbox.run("docwatch -C w status")
    try ask(for: "crowded", at: "crowded", naming: Record.versionLimit + 1)
    try ask(for: "plain text", at: "other")
    for (path, content) in contents { try ask(for: content, at: path) }
    try await eventually {
      ["text", "binary", "ignored", "other"].allSatisfy {
        sandbox.read(file($0, by: machine.device)) != nil
      }
    }
    for (path, content) in contents.merging(
      ["other": "plain text", "crowded": "crowded"], uniquingKeysWith: +)
    {
      let record = sandbox.read(file(path, by: machine.device)) ?? ""
      #expect(record.contains(Data(content.utf8).base64EncodedString()) == (path == "text"))
    }
    #expect(sandbox.read(file("../outside", by: machine.device)) == nil)
    #expect(try await !sandbox.run("docwatch -C w log").contains(".docwatch/"))

    #expect(try await !machine.killDaemon().contains("warning"))
    try await sandbox.run("docwatch -C w forget text")
    #expect(sandbox.read(file("text", by: machine.device)) == nil)
  }

  /// Two devices get there by using the same counters in the same second.
  @Test func aVersionWithAnotherDevicesVectorIsGivenANewOne() async throws {
    let machine = try await Cluster(["http"])[0]
    func version() async throws -> [String] {
      let answer = try await machine.rest("db/file?folder=notes&file=f")
      return try JSONDecoder().decode(IndexEntry.self, from: Data(answer.utf8)).local.version ?? []
    }
    try await machine.edit("echo text > f")
    let before = try await version()
    let vector = try "{\"" + #require(before.first).replacing(":", with: "\":") + "}"
    let node =
      #"{"id":{"modified":1},"author":"PEERXXX","vector":\#(vector),"isExact":true,"includes":[],"isAgreed":false}"#
    try await machine.sandbox.run(
      "mkdir w/.docwatch/PEERXXX; echo '{\"format\":1}' > w/.docwatch/PEERXXX/device.json")
    try machine.sandbox.write(
      #"{"format":1,"path":"f","at":{"modified":1},"heard":{},"isIdle":true,"nodes":[\#(node)],"wants":[],"supplies":[]}"#,
      to: "w/" + SyncLayout.record(of: "f", by: "PEERXXX").text)
    try await eventually { try await version() != before }
    #expect(machine.files == ["f": "text\n"])
  }

  @Test func onlyTheDaemonLinksLibcurl() async throws {
    let sandbox = try Sandbox()
    #expect(try await sandbox.run("ldd $(which docwatchd)").contains("libcurl"))
    #expect(
      try await !sandbox.run("ldd $(which docwatch) $(which DocwatchProbe)").contains("libcurl"))
  }
}
