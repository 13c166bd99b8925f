import TestSupport
import Testing

@testable import DocwatchCLI

/// The man pages and completions of every command, in the programs that they are for.
struct ShellSupportTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @Test func manPagesAreCleanAndComplete() async throws {
    try await sandbox.run("docwatch manual man/man1")
    #expect(sandbox.names(in: "man/man1").count == Program.commands.count + 1)
    #expect(
      try await sandbox.run("for f in man/man1/*; do groff -man -ww -Tutf8 -z $f 2>&1; done") == "")
    let overview = try await sandbox.run("man -M man docwatch")
    for command in Program.commands {
      #expect(overview.contains("docwatch-\(command.name)(1)"))
      let page = try await sandbox.run(
        "groff -man -Tutf8 -P-cbou man/man1/docwatch-\(command.name).1")
      let rows = command.acceptedOptions.map(\.row) + command.verbs
      for text in [command.usage, command.details] + rows.flatMap({ [$0.name, $0.summary] }) {
        #expect(page.filter { !$0.isWhitespace }.contains(text.filter { !$0.isWhitespace }))
      }
    }
  }

  /// Lines that Tab should finish by adding their last letter.
  private static var lines: [String] {
    func unambiguous(_ words: [String]) -> [String] {
      words.filter { word in words.count { $0.hasPrefix(word.dropLast()) } == 1 }
    }
    let commands = Program.commands.flatMap { command in
      (unambiguous(command.acceptedOptions.map(\.name)) + unambiguous(command.verbs.map(\.name)))
        .map { "\(command.name) \($0)" }
    }
    return unambiguous(Program.commands.map(\.name)) + commands + [
      "--app ls watch", "help merge", "-C folder", "watch --ignore ls folder", "merge a file",
      "merge --output file", "-C . completions --app x bash",
    ]
  }

  @Test(arguments: [
    ("bash --norc -i", "source <(docwatch completions bash)"),
    ("zsh -f -i", "fpath=(.. $fpath); autoload compinit; compinit -u -D"),
  ])
  func tabCompletes(shell: String, setup: String) async throws {
    let stub = #"docwatch() { echo "${*%[/=]}" >> ../completed; }"#
    let typed = [setup, stub] + Self.lines.map { "docwatch \($0.dropLast())\t" } + ["exit\n"]
    try sandbox.write(typed.joined(separator: "\n"), to: "typed")
    try await sandbox.run(
      """
      docwatch completions zsh > _docwatch; cd w; mkdir folder; touch file
      script -qc '\(shell)' /dev/null < ../typed
      """)
    let completed = sandbox.read("completed")?.split(separator: "\n").map(String.init) ?? []
    #expect(completed == Self.lines)
  }

  @Test func fishCompletes() async throws {
    let queries = Self.lines.map { "echo (complete -C 'docwatch \($0.dropLast())' | cut -f1)[1]" }
    try sandbox.write(queries.joined(separator: "\n"), to: "queries")
    let output = try await sandbox.run(
      """
      cd w; mkdir folder; touch file
      fish --no-config -c 'docwatch completions fish | source; source ../queries' 2>&1 | tr -d /
      """)
    #expect(
      output.split(separator: "\n") == Self.lines.compactMap { $0.split(separator: " ").last })
  }
}
