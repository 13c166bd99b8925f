import DocwatchFiles

/// A mistake in the arguments.
struct UsageError: Error, CustomStringConvertible {
  let description: String

  init(_ problem: String, in command: Command?) {
    description = "\(problem) See `docwatch \(command.map { $0.name + " " } ?? "")--help`."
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
      } else if takesOptions, argument.bytes.count > 1, argument.bytes[0] == UInt8(ascii: "-") {
        try readOption(argument, followedBy: &rest)
      } else if command != nil {
        operands.append(argument)
      } else if argument == "help" {
        values[.help] = []
      } else {
        command = commands.first { BytePath($0.name) == argument }
        if command == nil { throw UsageError("There is no command '\(argument)'.", in: nil) }
      }
    }
    if let command, !has(.help), !has(.version), !command.operandCount.contains(operands.count) {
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
    let known = Option.global + (command?.options ?? [])
    guard let option = known.first(where: { $0.name == name || $0.short == name }) else {
      throw UsageError("There is no option '\(parts[0])'.", in: command)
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
