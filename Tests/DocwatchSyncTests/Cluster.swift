import Docwatch
import DocwatchHistory
import DocwatchSync
import Foundation
import TestSupport

/// One machine: a real Syncthing and a real daemon, on the folder `w` of a sandbox.
final class Machine {
  struct Settings: Decodable {
    let id: String
    let gui: String
    let address: String
    let key: String
  }

  let sandbox: Sandbox
  let settings: Settings
  private(set) var syncthing: Child?
  private(set) var daemon: Child?

  var device: String { String(settings.id.prefix(7)) }

  init(_ sandbox: Sandbox, _ settings: Settings) {
    self.sandbox = sandbox
    self.settings = settings
  }

  /// `DOCWATCH_SYNCTHING` names another Syncthing than the one on the path.
  func startSyncthing(_ options: String = "") async throws {
    let program = ProcessInfo.processInfo.environment["DOCWATCH_SYNCTHING"] ?? "syncthing"
    syncthing = try sandbox.start(
      "STNOUPGRADE=1 STMONITORED=yes exec \(program) serve --home syncthing --no-browser --no-restart \(options)"
    )
    try await eventually("Syncthing, which says: \(syncthing?.takeLines().suffix(20) ?? [])") {
      (try? await rest("db/status?folder=notes"))?.contains("\"idle\"") == true
    }
  }

  func stopSyncthing() async throws {
    syncthing?.signal(SIGTERM)
    try await syncthing.take()?.finish()
  }

  func startDaemon(isUnprivileged: Bool = false) async throws {
    daemon = try await sandbox.daemon(isUnprivileged: isUnprivileged)
  }

  /// Returns its log.
  @discardableResult
  func killDaemon() async throws -> String {
    daemon?.signal(SIGKILL)
    return try await daemon.take()?.finish().errors ?? ""
  }

  func enable() async throws {
    try await sandbox.run("docwatch add w; docwatch -C w sync enable --syncthing-home syncthing")
    try await startDaemon()
  }

  @discardableResult
  func rest(_ path: String, _ options: String = "") async throws -> String {
    let place =
      settings.gui == "unix"
      ? "--unix-socket \(settings.address) 'http://localhost"
      : "-k '\(settings.gui)://\(settings.address)"
    return try await sandbox.run(
      "curl -sSf --noproxy '*' -H 'X-API-Key: \(settings.key)' \(options) \(place)/rest/\(path)'")
  }

  /// Runs a script in the folder, and waits until Syncthing has scanned what it did.
  func edit(_ script: String) async throws {
    try await sandbox.run("cd w; \(script)")
    try await rest("db/scan?folder=notes", "-X POST")
  }

  /// Waits until the daemon's sync has taken in a file as it is.
  func waitForStep(on name: String) async throws {
    try await waitForState(of: name) { $0.current.hash == hash(of: name) }
  }

  /// Waits until what the daemon's sync remembers of a file meets a condition.
  func waitForState(of name: String, _ isDone: (FileState) -> Bool) async throws {
    let store = try sandbox.store()
    try await eventually("a step on \(name)") {
      let state = try store.read { try $0.syncState(of: BytePath(name)) }
      return try state.map { isDone(try JSONDecoder().decode(FileState.self, from: $0)) } == true
    }
  }

  /// Waits until a record tells of a file as it is. It follows a second save only a second later.
  func waitForRecord(on name: String) async throws {
    let hash = hash(of: name)
    try await eventually("a record on \(name)") {
      try records.compactMap { sandbox.read("w/.docwatch/\($0)") }.contains { text in
        let record = try JSONDecoder().decode(Record.self, from: Data(text.utf8))
        return record.path == BytePath(name) && record.nodes.contains { $0.id.hash == hash }
      }
    }
  }

  private func hash(of name: String) -> ContentHash? {
    sandbox.read("w/\(name)").map { ContentHash(of: Data($0.utf8)) }
  }

  /// The documents and their contents.
  var files: [String: String] {
    Dictionary(
      uniqueKeysWithValues: sandbox.names().filter { !$0.hasPrefix(".") }.map {
        ($0, sandbox.read("w/\($0)") ?? "")
      })
  }

  /// Every device's records, as they are here.
  var records: [String] {
    sandbox.names(in: "w/.docwatch").flatMap { device in
      sandbox.names(in: "w/.docwatch/\(device)").filter {
        $0 != "device.json" && !$0.hasPrefix(".")
      }.map {
        "\(device)/\($0)"
      }
    }
  }
}

/// Machines that share a folder over loopback.
struct Cluster {
  let machines: [Machine]

  subscript(index: Int) -> Machine { machines[index] }

  /// One machine for each way of reaching its API. The first `enabled` run Docwatch.
  init(_ guis: [String] = ["http", "http"], enabled: Int? = nil) async throws {
    let sandboxes = try guis.map { _ in try Sandbox() }
    let script =
      URL(fileURLWithPath: #filePath).deletingLastPathComponent().path
      + "/../Tools/configure_syncthing.py"
    let devices = zip(sandboxes, guis).map { "\($0.root):\($1)" }.joined(separator: " ")
    let settings: [Machine.Settings] = try await sandboxes[0].lines(
      "python3 '\(script)' --puller-delay 0 \(devices)")
    machines = zip(sandboxes, settings).map(Machine.init)
    for machine in machines.reversed() { try await machine.startSyncthing() }
    let users = machines.prefix(enabled ?? guis.count)
    for machine in users { try await machine.enable() }
    try await eventually("the devices to know of each other") {
      machines.allSatisfy { machine in
        users.allSatisfy { machine.sandbox.read("w/.docwatch/\($0.device)/device.json") != nil }
      }
    }
  }

  /// Cuts one machine off from all others, or lets it back.
  func connect(_ index: Int, _ isOn: Bool) async throws {
    for other in machines.indices where other != index {
      let (dialler, listener) = (machines[min(index, other)], machines[max(index, other)])
      try await dialler.rest(
        "system/\(isOn ? "resume" : "pause")?device=\(listener.settings.id)", "-X POST")
      guard !isOn else { continue }
      let check =
        "python3 -c 'import json, sys; print(json.load(sys.stdin)[\"connections\"][\"\(listener.settings.id)\"][\"connected\"])'"
      try await eventually("the disconnection") {
        try dialler.sandbox.write(await dialler.rest("system/connections"), to: "connections")
        return try await dialler.sandbox.run("\(check) < connections") == "False\n"
      }
    }
  }

  /// Waits until all have the same files, no record is left, and `isDone` holds for the files.
  @discardableResult
  func settle(_ isDone: ([String: String]) -> Bool = { _ in true }) async throws -> [String: String]
  {
    var files: [String: String] = [:]
    try await eventually("agreement; \(description)") {
      files = machines[0].files
      return isDone(files) && machines.allSatisfy { $0.files == files && $0.records.isEmpty }
    }
    return files
  }

  /// Writes files on the first machine, and waits until every daemon has seen them.
  func share(_ files: [String: String]) async throws {
    for (name, text) in files { try machines[0].sandbox.write(text, to: "w/\(name)") }
    try await settle { all in files.allSatisfy { all[$0] == $1 } }
    for machine in machines where machine.daemon != nil {
      for name in files.keys { try await machine.waitForStep(on: name) }
    }
  }

  var description: String {
    return machines.map { machine in
      let records = machine.records.filter { $0.hasPrefix(machine.device) }.map {
        machine.sandbox.read("w/.docwatch/\($0)")?.suffix(3000) ?? ""
      }
      return
        "\n\(machine.device): \(machine.files.mapValues { $0.suffix(300) })\n\(records.joined())\(machine.daemon?.errors.suffix(1000) ?? "")"
    }.joined()
  }
}
