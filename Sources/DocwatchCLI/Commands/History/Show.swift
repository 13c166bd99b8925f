import DocwatchSystem
import DocwatchWorkspace

extension Command {
  static let show: Command = Command(
    name: "show", summary: "Print a version of a file", operands: "PATH", operandCount: 1...1,
    options: [.versionID, .at, .json, .noPager],
    details:
      "Prints the version's exact bytes. Without --version or --at it is the newest, even of a deleted file.",
    example: "plan.md --at 09:30", run: runShow)

  private static func runShow(_ invocation: Invocation) throws -> ExitStatus {
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    let version = try workspace.log(ofFile: path).existingVersion(
      invocation.versionName(in: workspace))
    let content = [UInt8](try workspace.content(of: version))
    version.warnIfTorn(in: workspace)
    guard invocation.has(.json) else {
      Terminal.output.write(content: content)
      return .done
    }
    var line = version.json(in: workspace)
    line.add("content", bytes: content)
    Terminal.output.write(line)
    return .done
  }
}
