/// Completions for zsh, to be put on `$fpath` as `_docwatch` or sourced.
struct ZshCompletions {
  let commands: [Command]

  var script: String {
    let top = Option.global.flatMap(Self.specifications) + ["(-): :->command", "(-)*:: :->rest"]
    return #"""
      #compdef docwatch

      _docwatch() {
        local curcontext=$curcontext state state_descr line result=1
        local -A opt_args
        local -a known=(
      \#(commands.map { "    " + "\($0.name):\($0.summary)".shellQuoted }.joined(separator: "\n"))
          'help:Show help on a command'
        )
        _arguments -C \#(Self.words(top, indent: 4)) && result=0
        [[ $state == rest && $words[1] == help ]] && state=command
        case $state:$words[1] in
          command:*) _describe command known && result=0 ;;
      \#(commands.map(Self.branch).joined(separator: "\n"))
        esac
        return result
      }

      if [[ $funcstack[1] == _docwatch ]]; then _docwatch "$@"; else compdef _docwatch docwatch; fi

      """#
  }

  private static func branch(for command: Command) -> String {
    var list = command.acceptedOptions.flatMap(specifications)
    if !command.verbs.isEmpty {
      let verbs = command.verbs.map { "\($0.name):\($0.summary)".shellQuoted }
      list.append("1:command:((\(verbs.joined(separator: " ").replacing(":", with: #"\:"#))))")
    }
    if command.completion != .nothing { list.append("*:file:\(action(for: command.completion))") }
    return "    rest:\(command.name)) _arguments -S \(words(list, indent: 6)) && result=0 ;;"
  }

  private static func specifications(of option: Option) -> [String] {
    let summary = option.summary.map { #"\[]:"#.contains($0) ? "\\\($0)" : "\($0)" }.joined()
    return option.names.map { name in
      guard let label = option.label, let completion = option.completion else {
        return "\(name)[\(summary)]"
      }
      let start = "*\(name)\(name == option.name ? "=" : "")[\(summary)]"
      let message = label.replacing(":", with: #"\:"#)
      return "\(start):\(completion == .program ? "*::" : "")\(message):\(action(for: completion))"
    }
  }

  private static func action(for completion: Completion) -> String {
    switch completion {
    case .nothing: " "
    case .files: "_files"
    case .folders: "_files -/"
    case .program: "_normal"
    }
  }

  private static func words(_ words: [String], indent: Int) -> String {
    words.map { "\\\n" + String(repeating: " ", count: indent) + $0.shellQuoted }
      .joined(separator: " ")
  }
}
