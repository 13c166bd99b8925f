/// What help and the manual say about the program as a whole.
enum Overview {
  static let summary: String = "Watch and inspect files that programs and people edit together"
  static let usage: String = "docwatch [-C DIR | --app ID] COMMAND"
  static let folder: String = """
    Without -C or --app, the folder is $DOCWATCH_CONTAINER, else the registered container around
    the current folder, else the current folder.
    """
  static let exitStatus: String = "0 done, 1 differences, conflicts or no match, 2 an error."
}

extension Command {
  var usage: String { "docwatch \(name) [OPTIONS]" + (operands.isEmpty ? "" : " \(operands)") }

  var exampleLine: String { "  docwatch \(name) \(example)" }

  var help: String {
    let sections = [
      "\(summary).", "Usage: \(usage)", details,
      verbs.isEmpty ? "" : "Commands:\n\(Self.table(verbs))",
      "Example:\n\(exampleLine)", "Options:\n\(Self.table(acceptedOptions.map(\.row)))",
    ]
    return sections.filter { !$0.isEmpty }.joined(separator: "\n\n") + "\n"
  }

  static func overview(of groups: [CommandGroup]) -> String {
    let width = groups.flatMap(\.commands).map(\.name.count).max()
    return """
      \(Overview.summary).

      Usage: \(Overview.usage)

      \(groups.map { "\($0.title):\n\(table($0.rows, width: width))" }.joined(separator: "\n\n"))

      Options:
      \(table(Option.global.map(\.row)))

      \(Overview.folder)
      Exit status: \(Overview.exitStatus)
      See also `docwatch COMMAND --help`.

      """
  }

  private static func table(_ rows: [(name: String, summary: String)], width: Int? = nil) -> String
  {
    let width = width ?? rows.map(\.name.count).max() ?? 0
    return rows.map { "  \($0.padded(to: width))  \($1)" }.joined(separator: "\n")
  }
}

extension Option {
  /// Its line in a list of options.
  var row: (name: String, summary: String) {
    (names.joined(separator: ", ") + (label.map { " \($0)" } ?? ""), summary)
  }
}
