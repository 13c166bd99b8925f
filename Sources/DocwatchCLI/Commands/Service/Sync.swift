import DocwatchHistory
import DocwatchService
import DocwatchSystem

extension Option {
  fileprivate static let syncthingHome: Option = Option(
    name: "--syncthing-home", argument: .one("DIR"),
    summary: "The folder with Syncthing's config.xml, if not the usual one")
}

extension Command {
  static let sync: Command = Command(
    name: "sync", summary: "Sync at once through Syncthing, and merge its conflicts",
    operands: "enable|disable|status", operandCount: 1...1, options: [.syncthingHome, .json],
    verbs: [
      ("enable", "Start, for a registered container that lies in a Syncthing folder"),
      ("disable", "Stop, and remove what this device has created"),
      ("status", "Show the peers, what is still to sync, and settings to change"),
    ],
    details: """
      The daemon has Syncthing scan each change as soon as it is made, and merges edits that were
      made on several devices at once. Enable it on every device, for the same folder.
      """,
    run: runSync)

  private static func runSync(_ invocation: Invocation) throws -> ExitStatus {
    let verb = SyncRequest.Verb(rawValue: invocation.operands[0].text) ?? .status
    let before = try invocation.workspace()
    guard before.record.isRegistered else {
      throw DocwatchError(
        .notFound, cannot: "sync", before.folder,
        "it is not registered; run `docwatch add` there first")
    }
    let home = try invocation[.syncthingHome].map(Invocation.resolved)
    let report = try SyncRequest(verb, container: before.record.root, home: home).send()
    if let failure = report.failure {
      Terminal.errors.report(failure)
      return .failure
    }
    let workspace = try Workspace(before.record.root)
    workspace.askDaemon()
    let (isEnabled, root) = (workspace.record.sync != nil, workspace.folder)
    var problems = report.problems
    if isEnabled, workspace.watch == nil {
      problems.insert(
        SyncReport.Problem(
          "The daemon is not running, so nothing is hurried or merged.",
          fix: "Run `docwatch daemon start`."), at: 0)
    }
    let made = zip(
      report.files, ["this device's records", "a line for Docwatch's temporary files"]
    ).map {
      (verb == .enable ? "Created" : "Removed", "\($0): \($1)")
    }
    let text =
      ["Sync is \(isEnabled ? "enabled" : "not enabled") for \(root)"]
      + (made + rows(of: report)).map { $0.padded(to: 11) + $1 }
      + problems.map { "\n\(Terminal.output.paint($0.message, .yellow))\n  \($0.fix)" }
    invocation.report(text.joined(separator: "\n")) { line in
      line.add("container", bytes: root.bytes)
      line.add("enabled", isEnabled)
      if verb != .status {
        line.add(
          verb == .enable ? "created" : "removed",
          report.files.map { file in JSONLine { $0.add("path", bytes: file.bytes) } })
      }
      if verb != .disable { add(report, problems, to: &line) }
    }
    return .done
  }

  private static func rows(of report: SyncReport) -> [(String, String)] {
    guard let syncthing = report.syncthing else { return [] }
    let peers = report.peers.map { peer in
      let facts = [
        peer.state, peer.hasDocwatch ? "with Docwatch" : "without Docwatch",
        peer.toSend.map { "\($0.counting("item")) to send" },
      ]
      return (
        "Peer",
        "\(BytePath(peer.name)) (\(peer.id)): " + facts.compactMap { $0 }.joined(separator: ", ")
      )
    }
    let waiting = [
      report.toReceive.map { "\($0.counting("item")) to receive" },
      "\(report.unacknowledged.counting("file")) not confirmed by every device",
    ]
    return [
      (
        "Syncthing",
        "\(BytePath(syncthing.release)) at \(syncthing.address), folder \(BytePath(syncthing.folder)), device \(syncthing.device)"
      )
    ]
      + peers + [("Waiting", waiting.compactMap { $0 }.joined(separator: ", "))]
  }

  private static func add(
    _ report: SyncReport, _ problems: [SyncReport.Problem], to line: inout JSONLine
  ) {
    let syncthing = report.syncthing.map { syncthing in
      JSONLine { line in
        line.add("release", syncthing.release)
        line.add("address", bytes: syncthing.address.bytes)
        line.add("folder", syncthing.folder)
        line.add("device", syncthing.device)
      }
    }
    let peers = report.peers.map { peer in
      JSONLine { line in
        line.add("device", peer.id)
        line.add("name", peer.name)
        line.add("state", peer.state)
        line.add("docwatch", peer.hasDocwatch)
        line.add("to_send", peer.toSend)
      }
    }
    let advice = problems.map { problem in
      JSONLine { line in
        line.add("message", problem.message)
        line.add("fix", problem.fix)
      }
    }
    line.add("syncthing", syncthing)
    line.add("peers", peers)
    line.add("to_receive", report.toReceive)
    line.add("unconfirmed", syncthing == nil ? nil : report.unacknowledged)
    line.add("problems", advice)
  }
}
