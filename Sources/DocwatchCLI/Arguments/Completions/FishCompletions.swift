/// Completions for fish.
struct FishCompletions {
  let commands: [Command]

  var script: String {
    let names = commands.map { (name: $0.name, summary: $0.summary) }
    var rules = Self.rules(
      in: "''", options: Option.global, words: names + [("help", "Show help on a command")])
    for command in commands {
      rules += Self.rules(in: command.name, options: command.acceptedOptions, words: command.verbs)
      if command.completion != .nothing {
        rules.append("-n '__docwatch_in \(command.name)' \(Self.flags(for: command.completion))")
      }
    }
    return #"""
      # Whether the line has this command and, if a second argument is given, no operand yet.
      function __docwatch_in --argument-names command at_start
          set -l words
          set -l is_value false
          for word in (commandline -opc)[2..]
              if $is_value
                  set is_value false
                  continue
              end
              switch "$words[1]:$word"
                  case \#(valuePatterns.map(Self.quoted).joined(separator: " "))
                      set is_value true
                  case '*:-*' ':help'
                  case '*'
                      set -a words $word
              end
          end
          test "$words[1]" = "$command"; or return
          test -z "$at_start"; or not set -q words[2]
      end

      complete -c docwatch -f
      \#(rules.map { "complete -c docwatch \($0)" }.joined(separator: "\n"))

      """#
  }

  /// The options that take a value.
  private var valuePatterns: [String] {
    (commands.map { ($0.name, $0.options) } + [("*", Option.global)]).flatMap { command, options in
      options.filter { $0.label != nil }.flatMap(\.names).map { "\(command):\($0)" }
    }
  }

  private static func rules(
    in command: String, options: [Option], words: [(name: String, summary: String)]
  ) -> [String] {
    let condition = "__docwatch_in \(command)"
    let optionRules = options.map { option in
      let short = option.short.map { " -s \($0.dropFirst())" } ?? ""
      let value = option.completion.map { " -r \(flags(for: $0))" } ?? ""
      return "-n \"\(condition)\" -l \(option.name.dropFirst(2))\(short)\(value)"
        + " -d \(quoted(option.summary))"
    }
    return optionRules + words.map { "-n \"\(condition) start\" -a \($0) -d \(quoted($1))" }
  }

  private static func flags(for completion: Completion) -> String {
    switch completion {
    case .nothing: "-f"
    case .files: "-F"
    case .folders: "-f -a '(__fish_complete_directories)'"
    case .program: "-f -a '(__fish_complete_command)'"
    }
  }

  private static func quoted(_ text: String) -> String {
    "'\(text.replacing(#"\"#, with: #"\\"#).replacing("'", with: #"\'"#))'"
  }
}
