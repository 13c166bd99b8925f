/// The one description of a command, from which parsing, help, man pages and completions come.
struct Command: Sendable {
  let name: String
  let summary: String
  /// How the operands are shown in help.
  let operands: String
  let operandCount: ClosedRange<Int>
  let options: [Option]
  /// If there are any, the first operand must be one of them.
  var verbs: [(name: String, summary: String)] = []
  /// Whether its operands are a command line, so that all after the first is left as it is.
  var takesCommandLine: Bool = false
  let details: String
  /// The arguments of a typical call, as they are typed in a shell.
  let example: String
  let run: @Sendable (Invocation) throws -> ExitStatus

  /// Its own options, and the global ones whose names it has not taken.
  var acceptedOptions: [Option] {
    options + Option.global.filter { global in !options.contains { $0.name == global.name } }
  }
}

/// Commands that are listed together.
struct CommandGroup: Sendable {
  let title: String
  let commands: [Command]

  var rows: [(name: String, summary: String)] { commands.map { ($0.name, $0.summary) } }
}

struct Option: Hashable, Sendable {
  enum Argument: Hashable {
    case none
    case one(String)
    /// Takes all the arguments that follow.
    case rest(String)
  }

  let name: String
  var short: String?
  var argument: Argument = .none
  let summary: String

  var names: [String] { [short, name].compactMap { $0 } }

  /// How its value is shown in help; nil if it takes none.
  var label: String? {
    switch argument {
    case .none: nil
    case .one(let label), .rest(let label): label
    }
  }

  static let directory: Option = Option(
    name: "--directory", short: "-C", argument: .one("DIR"), summary: "Work on this folder")
  static let app: Option = Option(
    name: "--app", argument: .one("ID"), summary: "Work on this app's container")
  static let help: Option = Option(name: "--help", short: "-h", summary: "Show this help")
  static let version: Option = Option(name: "--version", summary: "Show the version")
  static let json: Option = Option(name: "--json", summary: "Print one JSON object a line")

  /// Accepted before and after any command.
  static let global: [Option] = [.directory, .app, .help, .version]
}
