import DocwatchEngine
import DocwatchMerge
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import DocwatchWorkspace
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
    let (name, key) = (invocation.operands[0], invocation.operands[1])
    let path = try invocation.targetPath()
    let reading: JudgedReading?
    do {
      reading = try DiskStore().read(path)
    } catch {
      throw DocwatchError(cannot: "read", name, error)
    }
    guard let reading else {
      throw DocwatchError(.notFound, cannot: "read", name, "there is no such file")
    }
    let found = Result {
      try explaining("read", name) { try JSONKey(key.text).value(in: [UInt8](reading.content)) }
    }
    // What a file lacks while its writer is overdue may be yet to come.
    if reading.isOverdue, (try? found.get()) == nil {
      throw DocwatchError(cannot: "read", name, Refusal.stillBeingWritten)
    }
    guard let value = try found.get() else {
      Terminal.errors.report("\(name) has no key '\(key)'.")
      return .found
    }
    Terminal.output.write(
      content: (invocation.has(.json) ? value.json : value.string ?? value.json) + [10])
    return .done
  }

  private static func runSet(_ invocation: Invocation) throws -> ExitStatus {
    let (path, key, value) = (
      try invocation.targetPath(), invocation.operands[1], invocation.operands[2]
    )
    // As for an app, trouble with the state folder must not fail the save.
    var workspace: Workspace?
    do {
      if Places.state != nil { workspace = try invocation.target().workspace }
    } catch {
      Terminal.errors.report("\(error) This change is not recorded.")
    }
    let name = workspace?.shown(path) ?? invocation.operands[0]
    var settings = FileStorage.Settings(sizeLimit: Workspace.sizeLimit(under: workspace?.record))
    // An app makes its container private only if it is the one to make it.
    if invocation.has(.app) { settings.privateFolder = try invocation.container() }
    let editor = FileEditor(
      DiskStore(settings, limits: WatchOptions().limits), history: workspace?.store,
      warn: Terminal.errors.warn)
    var isChanged = false
    let result = try editor.save(path, as: .app, undo: .ifRecorded) { current in
      let content = try explaining("change", name) {
        Data(
          try JSONKey(key.text).setting(
            value.bytes, asString: invocation.has(.string), in: current.map(Array.init)))
      }
      isChanged = content != current
      return content
    }
    if !invocation.has(.string), try isBrokenJSON(value.bytes) {
      Terminal.errors.report("The value is not valid JSON, so it was stored as a string.")
    }
    let shown: (BytePath) -> BytePath = { workspace?.shown($0) ?? $0 }
    return invocation.report(result, of: name, shown: shown, nil) { line in
      line.add("path", bytes: name.bytes)
      line.add("changed", isChanged)
    }
  }

  /// Whether a value starts like an object or an array, but is none.
  private static func isBrokenJSON(_ value: [UInt8]) throws -> Bool {
    guard value.first.map("{[".utf8.contains) == true else { return false }
    let key = try JSONKey("value")
    return try key.value(in: key.setting(value, asString: false, in: nil))?.string != nil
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
