import DocwatchFiles

/// A mistake in the arguments.
struct UsageError: Error, CustomStringConvertible {
  let description: String

  init(_ problem: String, in command: Command?) {
    description = "\(problem) See `docwatch \(command.map { $0.name + " " } ?? "")--help`."
  }

  /// Says that `word` is no `kind` of word, and which of those `known` may have been meant.
  init(unknown kind: String, _ word: BytePath, among known: [String], in command: Command?) {
    let hint = word.text.closest(in: known).map { " Did you mean '\($0)'?" } ?? ""
    self.init("There is no \(kind) '\(word)'.\(hint)", in: command)
  }
}

/// The parsed arguments. They stay bytes, since paths need not be UTF-8.
struct Invocation {
  private(set) var command: Command?
  private(set) var operands: [BytePath] = []
  private var values: [Option: [BytePath]] = [:]

  static var processArguments: [BytePath] {
    (1..<max(1, Int(CommandLine.argc))).compactMap { index in
      CommandLine.unsafeArgv[index].map { BytePath(cString: $0) }
    }
  }

  init(_ arguments: [BytePath], commands: [Command]) throws(UsageError) {
    var rest = arguments[...]
    var takesOptions = true
    while let argument = rest.popFirst() {
      if takesOptions, argument == "--" {
        takesOptions = false
      } else if takesOptions, Self.isOption(argument) {
        try readOption(argument, followedBy: &rest)
      } else if command != nil {
        operands.append(argument)
      } else if argument == "help" {
        values[.help] = []
      } else {
        command = commands.first { BytePath($0.name) == argument }
        if command == nil {
          let names = commands.map(\.name) + ["help"]
          throw UsageError(unknown: "command", argument, among: names, in: nil)
        }
      }
    }
    if let command, !has(.help), !has(.version) { try checkOperands(of: command) }
  }

  /// A lone dash and a negative number are operands.
  private static func isOption(_ argument: BytePath) -> Bool {
    guard argument.bytes.count > 1, argument.bytes[0] == UInt8(ascii: "-") else { return false }
    return !("0123456789.".utf8.contains(argument.bytes[1]) && Double(argument.text) != nil)
  }

  private func checkOperands(of command: Command) throws(UsageError) {
    let verbs = command.verbs.map(\.name)
    if let verb = operands.first, !verbs.isEmpty, !verbs.contains(verb.text) {
      throw UsageError(unknown: "\(command.name) command", verb, among: verbs, in: command)
    }
    guard command.operandCount.contains(operands.count) else {
      throw UsageError("Usage: \(command.usage).", in: command)
    }
  }

  private mutating func readOption(
    _ argument: BytePath, followedBy rest: inout ArraySlice<BytePath>
  ) throws(UsageError) {
    let parts = argument.bytes
      .split(separator: UInt8(ascii: "="), maxSplits: 1, omittingEmptySubsequences: false)
      .map { BytePath($0) }
    let name = parts[0].text
    let known = command?.acceptedOptions ?? Option.global
    guard let option = known.first(where: { $0.name == name || $0.short == name }) else {
      throw UsageError(unknown: "option", parts[0], among: known.map(\.name), in: command)
    }
    var given = Array(parts.dropFirst())
    switch option.argument {
    case .none: break
    case .one: if given.isEmpty, let next = rest.popFirst() { given = [next] }
    case .rest: (given, rest) = (given + rest, [])
    }
    guard given.isEmpty == (option.argument == .none) else {
      throw UsageError("\(name) \(given.isEmpty ? "needs a" : "takes no") value.", in: command)
    }
    values[option, default: []] += given
  }

  func has(_ option: Option) -> Bool { values[option] != nil }
  func all(_ option: Option) -> [BytePath] { values[option] ?? [] }
  subscript(option: Option) -> BytePath? { values[option]?.last }

  /// The folder that the command works on; a relative operand is taken from there.
  func folder() throws -> BytePath {
    if has(.directory), has(.app) { throw UsageError("Give -C or --app, not both.", in: command) }
    let named = try self[.directory] ?? self[.app].map { try Places.container(ofApp: $0.text) }
    guard let operand = operands.first else { return named ?? Places.namedContainer ?? "." }
    return (named ?? "").appending(operand)
  }

  /// A positive number of seconds.
  func duration(_ option: Option) throws(UsageError) -> Duration? {
    guard let value = self[option] else { return nil }
    guard let seconds = Double(value.text), seconds > 0, seconds < 1e9 else {
      throw UsageError("\(option.name) needs a number of seconds, not '\(value)'.", in: command)
    }
    return .seconds(seconds)
  }
}
