import DocwatchService

extension Command {
  var usage: String { "docwatch \(name) [OPTIONS] \(operands)" }

  var help: String {
    """
    \(summary).

    Usage: \(usage)

    \(details)

    Options:
    \(Self.table(of: options + Option.global))

    """
  }

  static func overview(of commands: [Command]) -> String {
    """
    Watch and inspect files that programs and people edit together.

    Usage: docwatch [-C DIR | --app ID] COMMAND

    Commands:
    \(table(commands.map { ($0.name, $0.summary) }))

    Options:
    \(table(of: Option.global))

    Without -C or --app, the folder is $DOCWATCH_CONTAINER, or else the current one.
    Exit status: 0 done, 1 conflicts found, 2 an error. See also `docwatch COMMAND --help`.

    """
  }

  private static func table(of options: [Option]) -> String {
    table(
      options.map { option in
        let names = [option.short, option.name].compactMap { $0 }.joined(separator: ", ")
        switch option.argument {
        case .none: return (names, option.summary)
        case .one(let label), .rest(let label): return ("\(names) \(label)", option.summary)
        }
      })
  }

  private static func table(_ rows: [(String, String)]) -> String {
    let width = rows.map(\.0.count).max() ?? 0
    return rows.map { "  \($0.padded(to: width))  \($1)" }.joined(separator: "\n")
  }
}
