extension Command {
  static let completions: Command = Command(
    name: "completions", summary: "Print a shell's completion script", operands: "bash|zsh|fish",
    operandCount: 1...1, options: [],
    verbs: [
      ("bash", "Save it as ~/.local/share/bash-completion/completions/docwatch"),
      ("zsh", "Save it as _docwatch in a folder on $fpath"),
      ("fish", "Save it as ~/.config/fish/completions/docwatch.fish"),
    ],
    details: "The script completes commands, options and paths. It can also be sourced.",
    example: "bash", run: runCompletions)

  private static func runCompletions(_ invocation: Invocation) -> ExitStatus {
    let script =
      switch invocation.operands[0].text {
      case "bash": BashCompletions(commands: Program.commands).script
      case "zsh": ZshCompletions(commands: Program.commands).script
      default: FishCompletions(commands: Program.commands).script
      }
    Terminal.output.write(StyledText(lines: script))
    return .done
  }
}
