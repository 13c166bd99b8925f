import Foundation
import TestSupport
import Testing

/// A file comes back as it was, and never for more people to read.
struct RightsTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @Test(arguments: [false, true])
  func modesFoldersAndLinksComeBack(withDaemon: Bool) async throws {
    let daemon = try await sandbox.register(
      "mkdir -p d/in; echo 1 > secret; echo 2 > tool; echo 3 > d/in/f; echo 4 > shared; ln -s tool link",
      withDaemon: withDaemon)
    let look = "stat -c '%a %F %N' secret tool d d/in d/in/f link shared; getfacl shared"
    let before = try await sandbox.inFolder(
      "chmod 600 secret; chmod +x tool; chmod 700 d; setfacl -m u:$(id -u):r,g::- shared; sync; \(look)"
    )
    #expect(before.contains("600 regular file 'secret'") && before.contains("700 directory 'd'"))
    let after = try await sandbox.inFolder(
      "rm -r secret tool d link shared; for f in secret tool d/in/f link shared; do docwatch restore $f > /dev/null; done; \(look)"
    )
    #expect(after == before)
    #expect(try await sandbox.log("secret").map(\.event) == ["found", "deleted", "created"])
    withExtendedLifetime(daemon) {}
  }

  @Test func theDaemonNeedsNoCommandToLearnOfAMode() async throws {
    let daemon = try await sandbox.register("mkdir d; echo 1 > d/f", withDaemon: true)
    try await sandbox.inFolder("chmod 600 d/f; chmod 700 d")
    let store = try sandbox.store()
    try await eventually {
      try store.read {
        try [$0.newest(at: "d/f")?.rights, $0.folder("d", at: .distantFuture)?.rights]
      }.map(\.?.permissions) == [0o600, 0o700]
    }
    withExtendedLifetime(daemon) {}
  }

  @Test(.enabled(if: getuid() == 0))
  func rootGivesAFileBackToItsOwner() async throws {
    _ = try await sandbox.register("mkdir d; echo 1 > d/f; chown -R 1234:4321 d; chmod 640 d/f")
    let found = try await sandbox.inFolder(
      "rm -r d; docwatch restore d/f > /dev/null; stat -c %u:%g:%a d d/f")
    #expect(found == "1234:4321:755\n1234:4321:640\n")
  }

  @Test(arguments: [
    ("chmod 600 d/f; sync; echo public > n; mv n d/f", "600"),
    ("echo later > d/f; chmod 600 d/f", "600"),
    ("chmod 700 d; sync; rm -r d; sync; mkdir d; echo public > d/f", "600"),
    ("echo later > d/f", "644"),
    ("chmod 755 d/f; sync; echo later > n; mv n d/f", "755"),
  ])
  func restoredContentIsNeverMoreReadable(change: String, mode: String) async throws {
    _ = try await sandbox.register("umask 022; mkdir d; echo secret > d/f")
    let found = try await sandbox.inFolder(
      "umask 022; \(change); docwatch restore d/f --version 1 > /dev/null; stat -c %a d/f; cat d/f")
    #expect(found == "\(mode)\nsecret\n")
  }

  @Test(arguments: [
    "chmod 600 f; echo secret >> f; sync; echo open > f; chmod 644 f; docwatch rescue f --version 2",
    "chmod 600 f; echo secret >> f; docwatch run -- sed -i /secret/d f; chmod 644 f; docwatch undo",
    "docwatch run -- chmod 600 f; echo secret >> f; docwatch undo || [ $? = 1 ]",
    "docwatch run -- sh -c 'mkdir -m 700 d; mv f d'; echo secret >> d/f; docwatch undo",
    "chmod 640 f; echo secret >> f; sync; echo open > f; setfacl -m u:$(id -u):r f; docwatch restore f --version 2",
  ])
  func privateTextIsNotMergedIntoAnOpenFile(script: String) async throws {
    _ = try await sandbox.register("echo open > f; chmod 644 f")
    #expect(
      try await sandbox.inFolder("{ \(script); } > /dev/null; stat -c %a f; tail -1 f")
        == "600\nsecret\n")
  }

  @Test func aFolderRestoreMakesALinkOfWhatReplacedOne() async throws {
    _ = try await sandbox.register("echo one > target; ln -s target link")
    let found = try await sandbox.inFolder(
      "docwatch checkpoint c; sed -i s/one/two/ link; docwatch restore --at c; readlink link; cat target"
    )
    #expect(found.hasSuffix("\ntarget\none\n"))
  }
}
