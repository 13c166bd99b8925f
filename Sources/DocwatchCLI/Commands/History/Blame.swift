import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

extension Command {
  static let blame: Command = Command(
    name: "blame", summary: "Show the version that brought each line", operands: "PATH",
    operandCount: 1...1,
    options: [.versionID, .at, .json, .noPager],
    details: """
      Prints the file with a version, its time and its author before each line. It goes back through renames. A
      line whose version is no longer kept is put down to the next one that is.
      """,
    example: "plan.md", run: runBlame)

  private static func runBlame(_ invocation: Invocation) throws -> ExitStatus {
    let (workspace, path) = try invocation.target()
    try workspace.requireHistory()
    let lines = try workspace.blame(path, at: invocation.versionName(in: workspace))
    let widths = (
      id: lines.map(\.version.id.count).max() ?? 0,
      author: lines.map(\.version.author.count).max() ?? 0,
      number: String(lines.count).count
    )
    for (number, line) in zip(1..., lines) {
      let version = line.version
      guard !invocation.has(.json) else {
        var json = version.json(in: workspace)
        json.add("line", number)
        json.add("text", bytes: line.text)
        Terminal.output.write(json)
        continue
      }
      let facts =
        "\(version.time.asLocalTime)  \(version.author.padded(to: widths.author))  \(String(number).padded(toRight: widths.number))"
      Terminal.output.write(
        "\(Terminal.output.paint(version.id.padded(toRight: widths.id), .yellow))  \(Terminal.output.paint(facts, .faint))  ",
        line: line.text)
    }
    return .done
  }
}
