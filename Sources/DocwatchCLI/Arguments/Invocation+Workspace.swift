import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace

extension Invocation {
  /// The folder that a command with an optional DIR works on, as it was spelled.
  func folder() throws -> BytePath {
    guard let operand = operands.first else { return try container() }
    return (try optionFolder() ?? "").appending(operand)
  }

  /// The folder that is named, or else the registered one around the current, or else the current.
  func container() throws -> BytePath {
    if let named = try optionFolder() ?? Places.namedContainer { return named }
    guard let state = Places.state,
      let record = try? ContainerRecord.governing(BytePath(".").canonical(), in: state),
      record.isRegistered
    else { return "." }
    return record.root
  }

  func workspace() throws -> Workspace {
    try Workspace(Self.resolved(container()))
  }

  /// The `targetPath()` and the container that it lies in; without that operand, the container.
  func target(operand index: Int = 0) throws -> (workspace: Workspace, path: BytePath) {
    guard operands.indices.contains(index) else {
      let workspace = try workspace()
      return (workspace, workspace.folder)
    }
    let path = try targetPath(operand: index)
    if let named = try namedFolder(), path.isWithin(named) { return (try Workspace(named), path) }
    // A container that has been deleted looks like a file.
    let record = try ContainerRecord.governing(path, in: Places.requireState())
    if record.isStored { return (try Workspace(record.root), path) }
    let (here, isFolder) = (try Self.resolved("."), (try? FileStatus(of: path))?.kind == .folder)
    return (try Workspace(path.isWithin(here) ? here : isFolder ? path : path.parent), path)
  }

  /// An operand as an absolute path. It is taken from the folder that is named, or else from
  /// the current one.
  func targetPath(operand index: Int = 0) throws -> BytePath {
    let (named, operand) = (try namedFolder(), operands[index])
    if operand.isEmpty { throw UsageError("The path is empty.", in: command) }
    let spelled = try (named ?? "").appending(operand).absolute()
    let isFolder = spelled.name == ".." || (try? FileStatus(of: spelled))?.kind == .folder
    let path = isFolder ? spelled.canonical() : spelled.parent.canonical().appending(spelled.name)
    // An app's document can lie behind a link that leads out of its container.
    guard let named, !path.isWithin(named), spelled.isWithin(named),
      !spelled.components.contains("..")
    else { return path }
    return spelled
  }

  static func resolved(_ folder: BytePath) throws(DocwatchError) -> BytePath {
    do {
      return try folder.absolute().canonical()
    } catch {
      throw DocwatchError(cannot: "use", folder, error)
    }
  }

  private func namedFolder() throws -> BytePath? {
    try (optionFolder() ?? Places.namedContainer).map(Self.resolved)
  }

  private func optionFolder() throws -> BytePath? {
    if has(.directory), has(.app) { throw UsageError("Give -C or --app, not both.", in: command) }
    return try self[.directory] ?? self[.app].map { try container(ofApp: $0.text) }
  }

  /// An app can have one for its documents and one for its configuration. The second is taken if only it
  /// has the path that the command names, or if it has a history and the first does not exist.
  private func container(ofApp id: String) throws -> BytePath {
    let documents = try Places.container(ofApp: id)
    guard let config = try? Places.configuration(ofApp: id) else { return documents }
    func exists(_ path: BytePath) -> Bool { (try? FileStatus(of: path)) != nil }
    if let path = operands.first, exists(config.appending(path)) {
      return exists(documents.appending(path)) ? documents : config
    }
    guard !exists(documents), let state = Places.state,
      let record = try? ContainerRecord.governing(config.canonical(), in: state)
    else { return documents }
    return record.isStored && record.root == config.canonical() ? config : documents
  }
}

extension Workspace {
  /// Its warnings go to standard error.
  convenience init(_ folder: BytePath) throws {
    try self.init(folder, warn: Terminal.errors.warn)
  }
}
