import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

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
      made on several devices at once. One device with Docwatch is enough: it merges the
      edits of a phone too.
      """,
    example: "enable", run: runSync)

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
    let (daemon, isEnabled) = (workspace.askDaemon(), workspace.record.sync != nil)
    var status = report.status
    if isEnabled, daemon.watch == nil {
      status.problems.insert(
        SyncStatus.Problem(
          "The daemon is not running, so nothing is hurried or merged.",
          fix: "Run `docwatch daemon start`."), at: 0)
    }
    let made = zip(
      report.files, ["this device's records", "a line for Docwatch's temporary files"]
    ).map {
      (verb == .enable ? "Created" : "Removed", "\($0): \($1)")
    }
    let table = made + rows(of: status)
    var text: [StyledText] = [
      "Sync is \(isEnabled ? "enabled" : "not enabled") for \(workspace.folder)"
    ]
    if !table.isEmpty { text.append(StyledText(table: table, width: 11)) }
    text += status.problems.map { "\n\(Terminal.output.paint($0.message, .yellow))\n  \($0.fix)" }
    invocation.report(StyledText(text, separator: "\n")) { line in
      line.add("container", bytes: workspace.folder.bytes)
      line.add("enabled", isEnabled)
      if verb != .status { line.add(verb == .enable ? "created" : "removed", paths: report.files) }
      if verb != .disable { line.add(fieldsOf: status) }
    }
    return .done
  }

  private static func rows(of status: SyncStatus) -> [(String, String)] {
    guard let syncthing = status.syncthing else { return [] }
    let peers = status.peers.map { peer in
      let facts = [
        peer.state,
        peer.isUntrusted ? "untrusted" : peer.hasDocwatch ? "with Docwatch" : "without Docwatch",
        peer.toSend.map { "\($0.counting("item")) to send" },
      ]
      return (
        "Peer", "\(peer.name) (\(peer.id)): " + facts.compactMap { $0 }.joined(separator: ", ")
      )
    }
    let waiting = [
      status.toReceive.map { "\($0.counting("item")) to receive" },
      status.unconfirmed.map { "\($0.counting("file")) not confirmed by every device" },
    ]
    let server =
      "\(syncthing.release) at \(syncthing.address), folder \(syncthing.folder), device \(syncthing.device)"
    return [("Syncthing", server)] + peers + [
      ("Waiting", waiting.compactMap { $0 }.joined(separator: ", "))
    ]
  }
}
