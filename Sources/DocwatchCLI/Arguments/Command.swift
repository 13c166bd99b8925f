/// The one description of a command, from which both parsing and help come.
struct Command: Sendable {
  let name: String
  let summary: String
  /// How the operands are shown in help.
  let operands: String
  let operandCount: ClosedRange<Int>
  let options: [Option]
  let details: String
  let run: @Sendable (Invocation) throws -> ExitStatus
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
