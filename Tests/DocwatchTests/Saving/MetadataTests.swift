import Docwatch
import Foundation
import TestSupport
import Testing

/// A save changes the content and nothing else.
struct MetadataTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
    try sandbox.write("old content", to: "w/f")
  }

  private func save(_ text: String = "new") async throws {
    let container = try sandbox.container()
    try container.open("f", default: "").value = text
    try await container.close()
  }

  @Test(arguments: [
    "chmod 640 w/f; setfattr -n user.tag -v red w/f; setfacl -m u:12345:r w/f",
    "chmod 600 w/f; setfacl -d -m u:12345:rw w", "chmod 2775 w/f; chown 12345:54321 w/f || :",
  ])
  func modeOwnerAttributesAndAccessListsStay(setUp: String) async throws {
    let describe = "stat -c '%a %u %g' w/f; getfattr -d -m - w/f"
    let before = try await sandbox.run("\(setUp); \(describe)")
    try await save()
    #expect(sandbox.read("w/f") == "new")
    #expect(try await sandbox.run(describe) == before)
  }

  @Test func savingThroughALinkKeepsTheLink() async throws {
    try await sandbox.run("mkdir dots; mv w/f dots/real; ln -s ../dots/real w/g; ln -s g w/f")
    try await save()
    #expect(
      try await sandbox.run("readlink w/f w/g; ls -A dots; cat dots/real")
        == "g\n../dots/real\nreal\nnew")
    try await sandbox.run("rm dots/real")
    try await save("again")
    #expect(sandbox.read("dots/real") == "again")
  }

  @Test(arguments: ["new", "new and much longer than before"])
  func otherHardLinksSeeTheSave(text: String) async throws {
    try await sandbox.run("ln w/f other")
    try await save(text)
    #expect((sandbox.read("other"), sandbox.names()) == (text, ["f"]))
  }

  @Test(arguments: ["", "mount --bind -o ro w w;"])
  func aBindMountedFileIsSavedInPlace(folderMount: String) async throws {
    try sandbox.write("host", to: "host")
    let probe = try sandbox.probe(
      "\(Sandbox.isolated) sh -c '\(folderMount) mount --bind host w/f; exec \"$@\"' -")
    #expect(try await probe.ask("append  and app", "save") == "ok")
    #expect((sandbox.read("host"), sandbox.names()) == ("host and app", ["f"]))
  }

  @Test func aReadOnlyFileIsNotReplacedUntilItIsWritable() async throws {
    try await sandbox.run("chmod 444 w/f")
    let document = try sandbox.container().open("f", default: "")
    document.value = "new"
    #expect(
      await #expect(throws: DocwatchError.self) { try await document.save() }?.code == .readOnly)
    #expect((sandbox.read("w/f"), document.status) == ("old content", .saveFailed))
    try await sandbox.run("chmod 644 w/f")
    try await eventually { document.status == .saved }
    #expect(sandbox.read("w/f") == "new")
  }

  @Test func withoutExchangeOrLeasesEditsStillMerge() async throws {
    try await sandbox.run("mv w remote; mkdir w; printf 'a\\nb\\n' > remote/f")
    let probe = try sandbox.probe(
      """
      \(Sandbox.isolated) sh -c 'bindfs -f --no-allow-other -o attr_timeout=0,entry_timeout=0 remote w &
        until [ -e w/f ]; do sleep 0.01; done; exec "$@"' -
      """)
    try await probe.ask("set A\nb\n", "sh echo c >> w/f", "save", "open g", "set created")
    #expect(try await probe.ask("close") == "ok")
    #expect((sandbox.read("remote/f"), sandbox.read("remote/g")) == ("A\nb\nc\n", "created"))
    try await eventually { sandbox.names(in: "remote") == ["f", "g"] }
  }
}
