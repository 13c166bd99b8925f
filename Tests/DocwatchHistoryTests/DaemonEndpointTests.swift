import Docwatch
import Foundation
import TestSupport
import Testing

/// The daemon's lock file and socket are deleted while it runs.
struct DaemonEndpointTests {
  private struct Status: Decodable {
    let pid: Int32
    let socket: String
  }

  private static let state: String = "home/.local/state/docwatch"
  private static let withRuntimeFolder: String = "export XDG_RUNTIME_DIR=$PWD/run;"

  private let sandbox: Sandbox

  init() async throws {
    sandbox = try Sandbox()
    try await sandbox.run("mkdir run; echo one > w/f; docwatch add w")
  }

  private func status(from script: String) async throws -> Status {
    try #require(try await sandbox.lines(script, as: Status.self).first)
  }

  @Test(arguments: [
    "rm -rf \(state)", "rm \(state)/daemon.lock", "mv \(state) moved",
    "touch new; mv new \(state)/daemon.lock",
  ])
  func withoutItsLockFileItEnds(script: String) async throws {
    let daemon = try await sandbox.daemon()
    try await sandbox.run(script)
    let ending = try await daemon.finish()
    #expect(ending.status == 2)
    #expect(ending.errors.contains("daemon.lock was deleted or replaced"))
    #expect(try await sandbox.attempt("docwatch daemon status").status == 1)
  }

  @Test func aStateFolderWhoseSocketGoesFirstStaysDeleted() async throws {
    let daemon = try await sandbox.daemon()
    try await sandbox.run("rm \(Self.state)/daemon.sock; rm -rf \(Self.state)")
    #expect(try await daemon.finish().status == 2)
    #expect(sandbox.names(in: "home/.local/state") == [])
  }

  @Test(arguments: ["rm -rf \(state)", "rm \(state)/daemon.lock"], ["", withRuntimeFolder])
  func aStartStraightAfterLeavesOneDaemon(script: String, setUp: String) async throws {
    let old = try await sandbox.daemon(setUp)
    let started = try await status(from: "\(setUp) \(script); docwatch daemon start --json")
    defer { kill(started.pid, SIGKILL) }
    #expect(started.pid != old.id)
    #expect(try await old.finish().status == 2)
    #expect(try await status(from: "docwatch daemon status --json").pid == started.pid)
  }

  @Test func aDaemonThatNoticesLateLeavesItsSuccessorsSocketAlone() async throws {
    let old = try await sandbox.daemon()
    old.signal(SIGSTOP)
    try await sandbox.run("rm \(Self.state)/daemon.lock")
    let new = try await sandbox.daemon()
    let socket = BytePath(sandbox.path("\(Self.state)/daemon.sock"))
    let identity = try FileStatus(of: socket).identity
    old.signal(SIGCONT)
    #expect(try await old.finish().status == 2)
    #expect(try FileStatus(of: socket).identity == identity)
    #expect(try await status(from: "docwatch daemon status --json").pid == new.id)
  }

  @Test(arguments: ["status", "start"], ["", withRuntimeFolder])
  func aDeletedSocketIsReplaced(verb: String, setUp: String) async throws {
    let daemon = try await sandbox.daemon(setUp)
    let socket = try await status(from: "docwatch daemon status --json").socket
    // Twice, since the new socket must be watched too.
    for _ in 0..<2 {
      let after = try await status(from: "rm \(socket); docwatch daemon \(verb) --json")
      #expect(after.pid == daemon.id && after.socket == socket)
    }
    daemon.signal(SIGTERM)
    #expect(try await daemon.finish().status == 0)
    #expect(try await sandbox.attempt("test -e \(socket)").status == 1)
  }

  @Test func withoutTheRuntimeFolderItListensInTheStateFolder() async throws {
    let daemon = try await sandbox.daemon(Self.withRuntimeFolder)
    let log = try await sandbox.attempt("rm -rf run; echo two > w/f; docwatch -C w log f")
    #expect(log.status == 0 && log.errors == "")
    let after = try await status(from: "docwatch daemon status --json")
    #expect(after.pid == daemon.id && after.socket == sandbox.path("\(Self.state)/daemon.sock"))
    #expect(try await sandbox.contents(of: "f") == ["one\n", "two\n"])
  }

  @Test func aConnectionOutlastsTheSocket() async throws {
    let daemon = try await sandbox.daemon()
    let answer = try await status(
      from: """
        python3 -c "
        import json, os, socket, subprocess
        path = '\(Self.state)/daemon.sock'
        s = socket.socket(socket.AF_UNIX); s.connect(path); os.remove(path)
        subprocess.check_output(['docwatch', 'daemon', 'status'])
        s.sendall(json.dumps(dict(version=1, request='status')).encode() + bytes([10]))
        print(json.dumps(dict(pid=json.loads(s.makefile().readline())['pid'], socket=path)))"
        """)
    #expect(answer.pid == daemon.id)
  }
}
