/// Completions for bash, which need no other package.
struct BashCompletions {
  let commands: [Command]

  var script: String {
    #"""
    _docwatch() {
      local current=${COMP_WORDS[COMP_CWORD]} command= value= plain= operands=0
      local options= verbs= kind=nothing word index
      for ((index = 1; index < COMP_CWORD; index++)); do
        word=${COMP_WORDS[index]}
        if [[ $value == program ]]; then
          value=arguments
        elif [[ $value ]]; then
          [[ $word == = || $value == arguments ]] || value=
        elif [[ ! $plain && $word == -* ]]; then
          case $command:$word in
            *:--) plain=1 ;;
    \#(valueCases.map { "        \($0)" }.joined(separator: "\n"))
          esac
        elif [[ $command ]]; then
          operands=$((operands + 1))
        elif [[ $word != help ]]; then
          command=$word
        fi
      done
      case $command in
    \#(commandCases.map { "    \($0)" }.joined(separator: "\n"))
      esac

      COMPREPLY=()
      if [[ $value ]]; then
        kind=$value
      elif [[ ! $plain && $current == -* ]]; then
        kind=words verbs=$options
      elif [[ $verbs && $operands == 0 ]]; then
        kind=words
      fi
      case $kind in
        words) mapfile -t COMPREPLY < <(compgen -W "$verbs" -- "$current") ;;
        program) mapfile -t COMPREPLY < <(compgen -c -- "$current") ;;
        folders) compopt -o dirnames ;;
        files | arguments) compopt -o default ;;
      esac
    }
    complete -F _docwatch docwatch

    """#
  }

  /// The options that take a value. A command's own come first, and so win.
  private var valueCases: [String] {
    (commands.map { ($0.name, $0.options) } + [("*", Option.global)]).flatMap { command, options in
      options.compactMap { option in
        let patterns = option.names.map { "\(command):\($0)" }.joined(separator: " | ")
        return option.completion.map { "\(patterns)) value=\($0.rawValue) ;;" }
      }
    }
  }

  private var commandCases: [String] {
    func line(_ name: String, _ options: [Option], _ verbs: [String], _ kind: Completion) -> String
    {
      let lists = [options.flatMap(\.names), verbs].map { $0.joined(separator: " ").shellQuoted }
      return "\(name.shellQuoted)) options=\(lists[0]) verbs=\(lists[1]) kind=\(kind.rawValue) ;;"
    }
    return [line("", Option.global, commands.map(\.name) + ["help"], .nothing)]
      + commands.map { line($0.name, $0.acceptedOptions, $0.verbs.map(\.name), $0.completion) }
  }
}
