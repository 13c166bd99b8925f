import DocwatchEngine
import DocwatchFormats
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
  private static let keySyntax: String = """
    PATH is JSON, TOML, YAML, INI, .env, or Markdown with front matter. KEY is a path such as
    editor.fontSize or items[0].title, or a JSON Pointer such as /a/0/b.
    """

  static let get: Command = Command(
    name: "get", summary: "Print one key of a file, or its whole value", operands: "PATH [KEY]",
    operandCount: 1...2, options: [.format, .json],
    details: """
      Prints a string or a date as it is, and any other value as JSON. With --json, those are JSON
      too. The exit status is 1 if there is no such key.

      \(keySyntax)
      """,
    example: "settings.json editor.fontSize", run: runGet)

  static let set: Command = Command(
    name: "set", summary: "Change one key of a file", operands: "PATH KEY VALUE",
    operandCount: 3...3, options: [.string, .format, .json],
    details: """
      VALUE is JSON if it reads as that, and else a string. The rest of the file stays as it is,
      comments included, and an edit that an app saves at the same time is not lost.

      \(keySyntax)
      """,
    example: "config.toml server.port 8080", run: runSet)

  static let unset: Command = Command(
    name: "unset", summary: "Remove one key of a file", operands: "PATH KEY", operandCount: 2...2,
    options: [.format, .json],
    details: """
      The rest of the file stays as it is. The exit status is 1 if there is no such key.

      \(keySyntax)
      """,
    example: ".env DEBUG", run: runUnset)

  private static func runGet(_ invocation: Invocation) throws -> ExitStatus {
    let (name, key) = (invocation.operands[0], invocation.operands.dropFirst().first)
    let path = try invocation.targetPath()
    let syntax = try invocation.syntax(of: path)
    let (content, isOverdue) = try read(path, named: name)
    let found = Result {
      try explaining("read", name) {
        try KeyedFile(content, syntax: syntax).value(at: key.map { try ValuePath($0.text) })
      }
    }
    // What a file lacks while its writer is overdue may be yet to come.
    if isOverdue, key == nil || (try? found.get()) == nil {
      throw DocwatchError(cannot: "read", name, Refusal.stillBeingWritten)
    }
    guard let value = try found.get() else {
      Terminal.errors.report(key.map { "\(name) has no key '\($0)'." } ?? "\(name) has no value.")
      return .found
    }
    let isText = !invocation.has(.json) && (value.kind == .string || value.kind == .literal)
    Terminal.output.write(content: (isText ? Array(value.bytes) : value.compactJSON) + [10])
    return .done
  }

  private static func read(_ path: BytePath, named name: BytePath) throws -> (
    content: [UInt8], isOverdue: Bool
  ) {
    do {
      guard let reading = try DiskStore().read(path) else {
        throw Refusal(.notFound, "there is no such file")
      }
      return ([UInt8](reading.content), reading.isOverdue)
    } catch {
      throw DocwatchError(cannot: "read", name, error)
    }
  }

  private static func runSet(_ invocation: Invocation) throws -> ExitStatus {
    try change(invocation, createsFile: true) { file, key in
      try file.setting(key, to: invocation.operands[2].bytes, asString: invocation.has(.string))
    }
  }

  private static func runUnset(_ invocation: Invocation) throws -> ExitStatus {
    try change(invocation, createsFile: false) { file, key in try file.removing(key) }
  }

  /// `edit` gives nil if the file has no such key.
  private static func change(
    _ invocation: Invocation, createsFile: Bool,
    _ edit: @escaping (KeyedFile, ValuePath) throws -> KeyedFile.Edited?
  ) throws -> ExitStatus {
    let (path, key) = (try invocation.targetPath(), invocation.operands[1])
    let syntax = try invocation.syntax(of: path)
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
    var (edited, isChanged) = (KeyedFile.Edited?.none, false)
    let result = try editor.save(path, as: .app, undo: .ifRecorded) { current in
      guard current != nil || createsFile else {
        throw DocwatchError(.notFound, cannot: "change", name, "there is no such file")
      }
      edited = try explaining("change", name) {
        try edit(KeyedFile(current.map(Array.init) ?? [], syntax: syntax), ValuePath(key.text))
      }
      let content = edited.map { Data($0.bytes) }
      isChanged = content != nil && content != current
      return content
    }
    for warning in edited?.warnings ?? ["\(name) has no key '\(key)'."] {
      Terminal.errors.report(warning)
    }
    let shown: (BytePath) -> BytePath = { workspace?.shown($0) ?? $0 }
    let status = invocation.report(result, of: name, shown: shown, nil) { line in
      line.add("path", bytes: name.bytes)
      line.add("changed", isChanged)
    }
    return edited == nil ? .found : status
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
