import DocwatchSearch
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

extension Option {
  fileprivate static let ignoreCase: Option = Option(
    name: "--ignore-case", short: "-i", summary: "Let case not matter")
  fileprivate static let fixed: Option = Option(
    name: "--fixed-strings", short: "-F", summary: "Take PATTERN as plain text")
  fileprivate static let deleted: Option = Option(
    name: "--deleted", summary: "Show only lines that their file no longer has")
}

extension Command {
  static let grep: Command = Command(
    name: "grep", summary: "Search all versions of all files", operands: "PATTERN [PATH]",
    operandCount: 1...2,
    options: [.ignoreCase, .fixed, .deleted, .since, .json, .noPager],
    details: """
      Prints each matching line of a file once: the last version that has it, when it came and went, and where
      it is in that version. `docwatch show PATH --version V` prints the rest.

      PATTERN is a Perl-compatible regular expression, for one line. --since leaves out the lines that had gone
      by then. The exit status is 1 if nothing matches.
      """,
    example: #"-i --deleted "oat milk""#, run: runGrep)

  private static func runGrep(_ invocation: Invocation) throws -> ExitStatus {
    let pattern = try LinePattern(
      invocation.operands[0], isLiteral: invocation.has(.fixed),
      ignoresCase: invocation.has(.ignoreCase))
    let (workspace, path) = try invocation.target(operand: 1)
    try workspace.requireHistory()
    let since = try invocation.since(in: workspace)
    var status = ExitStatus.found
    try workspace.search(in: path, for: pattern.matches) { lines in
      let shown = lines.filter { $0.went.map { $0 > since } ?? !invocation.has(.deleted) }
      if !shown.isEmpty { status = .done }
      if invocation.has(.json) {
        return Terminal.output.write(shown.map { $0.json(in: workspace) })
      }
      for line in shown { Terminal.output.write(line.label(in: workspace), line: line.text) }
    }
    return status
  }
}

extension FoundLine {
  fileprivate func json(in workspace: Workspace) -> JSONLine {
    JSONLine { json in
      json.add("path", bytes: workspace.shown(path).bytes)
      json.add("version", String(version))
      json.add("line", line)
      json.add("text", bytes: text)
      json.add("deleted", went != nil)
      json.add("came", came.date.asTimestamp)
      json.add("went", went?.date.asTimestamp)
    }
  }

  fileprivate func label(in workspace: Workspace) -> StyledText {
    let times = [came, went].map { $0.map { String($0.date.asLocalTime.dropLast(3)) } ?? "now" }
    let columns = [
      Terminal.output.paint(String(version).padded(toRight: 5), .yellow),
      Terminal.output.paint(
        "\(times[0]) to \(times[1].padded(to: 16))", went == nil ? .faint : .red),
      Terminal.output.paint("\(workspace.shown(path)):\(line):", .blue),
    ]
    return "\(StyledText(columns, separator: "  ")) "
  }
}
