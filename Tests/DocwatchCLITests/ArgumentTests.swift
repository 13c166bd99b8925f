import DocwatchSystem
import Testing

@testable import DocwatchCLI

struct ArgumentTests {
  private static let ownVersion: Option = Option(
    name: "--version", argument: .one("V"), summary: "This version")
  private static let commands: [Command] = [
    Command(
      name: "show", summary: "Show", operands: "PATH...", operandCount: 1...4,
      options: [ownVersion, .json], details: "", example: "", run: { _ in .done }),
    Command(
      name: "service", summary: "Serve", operands: "start|status", operandCount: 1...1, options: [],
      verbs: [("start", "Start it"), ("status", "Ask it")], details: "", example: "",
      run: { _ in .done }),
  ]

  private func parse(_ line: String) throws(UsageError) -> Invocation {
    try Invocation(line.split(separator: " ").map { BytePath($0.utf8) }, commands: Self.commands)
  }

  @Test func aCommandsOwnOptionWins() throws {
    let invocation = try parse("show f --version 3")
    #expect(invocation[Self.ownVersion] == "3" && !invocation.has(.version))
    #expect(try parse("--version").has(.version) && parse("service --version").has(.version))
    #expect(!Self.commands[0].help.contains(Option.version.summary))
  }

  @Test(arguments: Program.commands.map(\.name))
  func theExampleInACommandsHelpIsAValidCall(name: String) throws {
    let command = try #require(Program.commands.first { $0.name == name })
    let line = try #require(
      command.help.split(separator: "Example:\n  docwatch ").dropFirst().first
    ).prefix { $0 != "\n" }
    let words = line.matches(of: /"([^"]*)"|\S+/).map { BytePath(($0.1 ?? $0.0).utf8) }
    #expect(try Invocation(words, commands: Program.commands).command?.name == command.name)
  }

  @Test func negativeNumbersAreOperands() throws {
    #expect(try parse("show -5 -0.5 -1e3 -").operands == ["-5", "-0.5", "-1e3", "-"])
  }

  @Test(arguments: ["-Cdir", "-C dir", "-C=dir"])
  func aShortOptionTakesItsValueInAnyForm(words: String) throws {
    #expect(try parse("show f \(words)")[.directory] == "dir")
  }

  @Test func helpListsVerbs() throws {
    #expect(try parse("service start").operands == ["start"])
    #expect(try parse("service --help").command?.help.contains("\n  status  Ask it\n") == true)
  }

  @Test(arguments: [
    ("shwo", "Did you mean 'show'?"), ("serv", "Did you mean 'service'?"), ("s", "'s'. See"),
    ("frobnicate", "'frobnicate'. See"), ("service stauts", "Did you mean 'status'?"),
    ("service", "Usage: docwatch service"), ("show f --jsn", "Did you mean '--json'?"),
    ("show f -json", "Did you mean '--json'?"), ("show f --dir", "Did you mean '--directory'?"),
    ("show f -inf", "no option '-inf'. See"),
  ])
  func mistakesGetASuggestion(line: String, message: String) {
    let error = #expect(throws: UsageError.self) { try parse(line) }
    #expect(error?.description.contains(message) == true)
  }
}
