import DocwatchFiles
import DocwatchMerge
import DocwatchService
import FoundationEssentials

extension Option {
  fileprivate static let string: Option = Option(
    name: "--string", summary: "Take VALUE as a string even if it reads as JSON")
}

extension Command {
  private static let keySyntax: String =
    "KEY is a path such as editor.fontSize or items[0].title, or a JSON Pointer such as /a/0/b."

  static let get: Command = Command(
    name: "get", summary: "Print one key of a JSON document", operands: "PATH KEY",
    operandCount: 2...2, options: [.json],
    details: """
      Prints a string as it is, and any other value as JSON. With --json, a string is JSON too. The
      exit status is 1 if there is no such key.

      \(keySyntax)
      """,
    run: runGet)

  static let set: Command = Command(
    name: "set", summary: "Change one key of a JSON document", operands: "PATH KEY VALUE",
    operandCount: 3...3, options: [.string, .json],
    details: """
      VALUE is JSON if it reads as that, and else a string. The rest of the file stays as it is,
      comments included, and an edit that an app saves at the same time is not lost.

      \(keySyntax)
      """,
    run: runSet)

  private static func runGet(_ invocation: Invocation) throws -> ExitStatus {
    let ((workspace, path), key) = (try invocation.target(), invocation.operands[1])
    let name = workspace.shown(path)
    guard let content = try workspace.read(path)?.content else {
      throw DocwatchError(.notFound, cannot: "read", name, "there is no such file")
    }
    guard
      let value = try explaining(
        "read", name, { try JSONKey(key.text).value(in: [UInt8](content)) })
    else {
      Terminal.errors.report("\(name) has no key '\(key)'.")
      return .found
    }
    Terminal.output.write(
      content: (invocation.has(.json) ? value.json : value.string ?? value.json) + [10])
    return .done
  }

  private static func runSet(_ invocation: Invocation) throws -> ExitStatus {
    let ((workspace, path), key, value) = (
      try invocation.target(), invocation.operands[1], invocation.operands[2]
    )
    let name = workspace.shown(path)
    var isChanged = false
    try workspace.save(path, as: .app, undo: .ifHistoryIsOn) { current in
      let content = try explaining("change", name) {
        Data(
          try JSONKey(key.text).setting(
            value.bytes, asString: invocation.has(.string), in: current.map(Array.init)))
      }
      isChanged = content != current
      return content
    }
    guard invocation.has(.json) else { return .done }
    var line = JSONLine()
    line.add("path", bytes: name.bytes)
    line.add("changed", isChanged)
    Terminal.output.write(line.text)
    return .done
  }

  private static func explaining<Result>(
    _ action: String, _ name: BytePath, _ body: () throws -> Result
  ) throws -> Result {
    do {
      return try body()
    } catch {
      throw DocwatchError(.undecodable, cannot: action, name, "\(error)")
    }
  }
}
