import DocwatchHistory
import DocwatchService
import DocwatchSystem
import FoundationEssentials

extension Option {
  fileprivate static let print: Option = Option(
    name: "--print", argument: .one("PROGRAM"),
    summary: "With install: print the unit for this docwatchd, and write nothing")
}

extension Command {
  static let daemon: Command = Command(
    name: "daemon", summary: "Manage the background watcher", operands: "start|stop|status|install",
    operandCount: 1...1, options: [.print, .json],
    verbs: [
      ("start", "Start it, and return when it has caught up"),
      ("stop", "Stop it, and return when it is gone"),
      ("status", "Say whether it runs (else exit with 1), and list the containers"),
      ("install", "Write a systemd user unit that starts it at login"),
    ],
    details:
      "The daemon, docwatchd, records every change in the folders that `docwatch add` has registered.",
    example: "start", run: runDaemon)

  private static func runDaemon(_ invocation: Invocation) throws -> ExitStatus {
    if invocation.operands == ["install"] { return try install(invocation) }
    let state = try Places.requireState()
    let control = DaemonControl(stateFolder: state)
    switch invocation.operands[0] {
    case "start":
      let (status, isNew) = try control.start()
      report(
        status, as: isNew ? "Started; it logs to \(control.log)" : "It was running already",
        in: state, invocation)
    case "stop":
      let wasRunning = try control.stop()
      invocation.report(wasRunning ? "The daemon has stopped." : "The daemon was not running.") {
        $0.add("stopped", wasRunning)
      }
    default:
      let status = try control.status()
      report(status, as: status == nil ? "Not running" : "Running", in: state, invocation)
      return status == nil ? .found : .done
    }
    return .done
  }

  private static func report(
    _ status: DaemonStatus?, as headline: String, in state: BytePath, _ invocation: Invocation
  ) {
    let roots = ContainerRecord.all(in: state, warn: Terminal.errors.warn).filter(\.isRegistered)
      .map(\.root)
    let containers = roots.map { root in
      status?.containers.first { $0.path == root.text }
        ?? DaemonStatus.Container(root, state: "unwatched")
    }
    let rows: [StyledText] = zip(roots, containers).flatMap { root, container -> [StyledText] in
      ["  \(container.state.padded(to: 9))  \(root)"]
        + [container.warning, container.syncWarning].compactMap { $0.map { "      \($0)" } }
    }
    let details = status.map { " (process \($0.pid), release \($0.release))" } ?? ""
    let rest = rows.isEmpty ? ["No folder is registered; see `docwatch add`."] : rows
    let objects = containers.map { container in JSONLine { $0.add(fieldsOf: container) } }
    invocation.report("\(headline)\(details).\n\(StyledText(rest, separator: "\n"))") { line in
      line.add("running", status != nil)
      line.add("pid", status?.pid)
      line.add("release", status?.release)
      line.add("socket", bytes: DaemonControl(stateFolder: state).socket?.bytes)
      line.add("containers", objects)
    }
  }

  private static func install(_ invocation: Invocation) throws -> ExitStatus {
    if let program = invocation[.print] {
      Terminal.output.write(StyledText(lines: Systemd.unit(running: program, stateHome: nil)))
      return .done
    }
    guard let file = Places.configuration?.appending("systemd/user").appending(Systemd.unitName)
    else {
      throw DocwatchError(
        .notFound, cannot: "install", Systemd.unitName, "neither XDG_CONFIG_HOME nor HOME is set")
    }
    let stateHome = BytePath(environment: "XDG_STATE_HOME").flatMap { $0.isAbsolute ? $0 : nil }
    let unit = Systemd.unit(
      running: try DaemonControl.program().executable.absolute(), stateHome: stateHome)
    do {
      try file.parent.createFolders(permissions: 0o755)
      try file.replace(with: Data(unit.utf8))
    } catch {
      throw DocwatchError(cannot: "write", file, error)
    }
    let text: StyledText = """
      Wrote \(file). To start the daemon now and at each login:

        docwatch daemon stop
        systemctl --user daemon-reload
        systemctl --user enable --now \(Systemd.unitName)
      """
    invocation.report(text) { $0.add("unit", bytes: file.bytes) }
    return .done
  }
}
