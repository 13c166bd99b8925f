import DocwatchService
import DocwatchSystem

/// The `docwatch` program: its commands, and the way from arguments to an exit status.
enum Program {
  static let groups: [CommandGroup] = [
    CommandGroup(
      title: "Keep a folder's history", commands: [.add, .daemon, .status, .sync, .forget, .remove]),
    CommandGroup(title: "Look back", commands: [.browse, .log, .show, .diff, .grep, .blame]),
    CommandGroup(title: "Go back", commands: [.restore, .run, .undo, .checkpoint, .checkpoints]),
    CommandGroup(
      title: "Bring two edits together", commands: [.conflicts, .resolve, .rescue, .merge]),
    CommandGroup(title: "In scripts", commands: [.watch, .list, .changes, .get, .set, .unset]),
    CommandGroup(title: "Set up and check", commands: [.doctor, .completions, .manual]),
  ]
  static let commands: [Command] = groups.flatMap(\.commands)

  static func run(_ arguments: [BytePath]) -> ExitStatus {
    defer { ProgressLine.clear() }
    do {
      // The version alone is given without building the descriptions of the commands.
      let invocation = try Invocation(
        arguments, commands: arguments == ["--version"] ? [] : commands)
      if invocation.has(.version) {
        Terminal.output.write("docwatch \(Release.version)\n")
      } else if invocation.has(.help) {
        Terminal.output.write(
          StyledText(lines: invocation.command?.help ?? Command.overview(of: groups)))
      } else if let command = invocation.command {
        if command.options.contains(.noPager), !invocation.has(.noPager), !invocation.has(.json) {
          Pager.begin()
        }
        defer { Pager.end() }
        return try command.run(invocation)
      } else {
        Terminal.errors.write(StyledText(lines: Command.overview(of: groups)))
        return .failure
      }
      return .done
    } catch {
      Terminal.errors.report("\(error)")
      return .failure
    }
  }
}

/// Of several, the later one stands.
struct ExitStatus: Comparable {
  static let done: ExitStatus = ExitStatus(rawValue: 0)
  /// Differences or conflicts were found, or no match was.
  static let found: ExitStatus = ExitStatus(rawValue: 1)
  static let failure: ExitStatus = ExitStatus(rawValue: 2)

  /// `run` passes on any.
  let rawValue: Int32

  static func < (left: ExitStatus, right: ExitStatus) -> Bool { left.rawValue < right.rawValue }
}
