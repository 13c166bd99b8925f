import DocwatchSystem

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
        if command?.takesCommandLine == true { takesOptions = false }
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
    let known = command?.acceptedOptions ?? Option.global
    var parts = argument.bytes
      .split(separator: UInt8(ascii: "="), maxSplits: 1, omittingEmptySubsequences: false)
      .map { BytePath($0) }
    // A short option's value can follow at once, as in `-n5`.
    if case let short = BytePath(argument.bytes.prefix(2)), parts[0] != short,
      known.contains(where: { $0.short == short.text && $0.argument != .none })
    {
      parts = [short, BytePath(argument.bytes.dropFirst(2))]
    }
    // Short options without a value can be joined, as in `-iF`.
    if case let letters = argument.bytes.dropFirst(), letters.count > 1,
      letters.allSatisfy({ letter in
        known.contains { $0.short?.utf8.last == letter && $0.argument == .none }
      })
    {
      for letter in letters {
        try readOption(BytePath([UInt8(ascii: "-"), letter]), followedBy: &rest)
      }
      return
    }
    let name = parts[0].text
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

  /// A positive whole number.
  func count(_ option: Option) throws(UsageError) -> Int? {
    guard let value = self[option] else { return nil }
    guard let count = Int(value.text), count > 0 else {
      throw UsageError("\(option.name) needs a positive whole number, not '\(value)'.", in: command)
    }
    return count
  }

  /// A positive number of bytes, with or without a unit such as `MB` or `GiB`.
  func size(_ option: Option) throws(UsageError) -> Int? {
    guard let value = self[option] else { return nil }
    let text = value.text.uppercased().filter { $0 != " " }
    let digits = text.prefix { !$0.isLetter }
    var factors: [Substring: Double] = ["": 1, "B": 1]
    var (decimal, binary) = (1.0, 1.0)
    for letter in "KMGT" {
      (decimal, binary) = (decimal * 1000, binary * 1024)
      (factors["\(letter)"], factors["\(letter)B"], factors["\(letter)IB"]) = (
        decimal, decimal, binary
      )
    }
    guard let number = Double(digits), let factor = factors[text.dropFirst(digits.count)],
      (1..<1e18).contains(number * factor)
    else {
      throw UsageError(
        "\(option.name) needs a number of bytes or a size such as 500MB, not '\(value)'.",
        in: command)
    }
    return Int(number * factor)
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
