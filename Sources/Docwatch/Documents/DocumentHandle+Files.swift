import DocwatchEngine
import DocwatchFormats
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// Files that the user picks, which need be in no container of the app's.
extension DocumentHandle {
  /// Opens a file at any path for reading and writing. Its folder must exist, and the file need not.
  ///
  /// It is the same document as in a container that has the file open, with the options of the first open.
  ///
  /// - Parameters:
  ///   - file: An absolute path, or one from the working directory.
  ///   - defaultValue: The value while there is no file.
  ///   - format: How the value is stored.
  ///   - onConflict: What to do when edits overlap.
  ///   - whenMissing: What to show when the file is deleted.
  ///   - options: Those that a container would have, such as `saving`.
  /// - Returns: The document's handle.
  /// - Throws: `DocwatchError` if the path is no file's, is open as another type, or cannot be read.
  public static func open(
    file: String, default defaultValue: Value, format: some DocumentFormat<Value>,
    onConflict: ConflictPolicy<Value> = .keepBoth, whenMissing: MissingFilePolicy = .useDefault,
    options: ContainerOptions = ContainerOptions()
  ) throws -> DocumentHandle {
    let path = try location(of: file, toDo: "open", options: options)
    return try DocumentContainer(path.parent, app: nil, options: options).open(
      path.name.text, default: defaultValue, format: format, onConflict: onConflict,
      whenMissing: whenMissing)
  }

  /// The same for a `file:` URL.
  public static func open(
    _ url: URL, default defaultValue: Value, format: some DocumentFormat<Value>,
    onConflict: ConflictPolicy<Value> = .keepBoth, whenMissing: MissingFilePolicy = .useDefault,
    options: ContainerOptions = ContainerOptions()
  ) throws -> DocumentHandle {
    try open(
      file: url.localPath(toDo: "open"), default: defaultValue, format: format,
      onConflict: onConflict, whenMissing: whenMissing, options: options)
  }

  /// Writes the value to another file, with the comments of its own, and goes on as that
  /// file's document. The old file keeps what was last saved to it. The format stays, whatever the name.
  /// A new file gets the old one's mode, and can be written by its owner. One that is replaced keeps its own.
  ///
  /// - Parameters:
  ///   - file: An absolute path, or one from the working directory. Missing folders are made.
  ///   - replacing: Whether a file that is there may be replaced.
  /// - Throws: `DocwatchError` with the code `alreadyExists` if a file is there and may not be replaced, or
  ///   `busy` if it is open in this process. The document then stays as it was.
  public func save(as file: String, replacing: Bool = false) async throws {
    let core = try core.get()
    try core.requireWritable()
    let (host, old) = (core.host, core.path)
    let new = try Self.location(of: file, toDo: "save", options: host.options)
    let key = host.registryKey(of: new)
    if key == host.registryKey(of: old) { return try await save() }
    guard !DocumentRegistry.shared.isOpen(key) else {
      throw DocwatchError(.busy, cannot: "save", new, "it is open as another document")
    }
    // Save As is how one gets away from a read-only file.
    let ownerMayWrite: UInt32 = 0o200
    await barrier()
    await core.pause()
    do {
      try await host.withFiles { access in
        try core.save(as: new) { content in
          try access.write(
            content, to: new, replacing: replacing,
            permissions: old.permissions.map { $0 | ownerMayWrite } ?? core.codec.permissions)
          DocumentRegistry.shared.move(core, from: old, to: key)
        }
      }
    } catch {
      throw DocwatchError(cannot: "save", new, error)
    }
    await barrier()
  }

  /// The same for a `file:` URL.
  public func save(as url: URL, replacing: Bool = false) async throws {
    try await save(as: url.localPath(toDo: "save"), replacing: replacing)
  }

  private static func location(of file: String, toDo action: String, options: ContainerOptions)
    throws(DocwatchError) -> BytePath
  {
    do {
      let path = try options.location(of: BytePath(file))
      guard !["", ".", ".."].contains(BytePath(file).name) else {
        throw Refusal(.invalidPath, "the path names no file")
      }
      return path
    } catch {
      throw DocwatchError(cannot: action, BytePath(file), error)
    }
  }
}

extension DocumentHandle where Value: Codable {
  /// Opens a file at any path in the value's usual format: text for a `String`, bytes for `Data`, and else
  /// JSON.
  public static func open(
    file: String, default defaultValue: Value, options: ContainerOptions = ContainerOptions()
  ) throws -> DocumentHandle {
    try open(
      file: file, default: defaultValue, format: usualFormat(of: Value.self), options: options)
  }

  /// The same for a `file:` URL.
  public static func open(
    _ url: URL, default defaultValue: Value, options: ContainerOptions = ContainerOptions()
  ) throws -> DocumentHandle {
    try open(file: url.localPath(toDo: "open"), default: defaultValue, options: options)
  }
}

extension URL {
  fileprivate func localPath(toDo action: String) throws(DocwatchError) -> String {
    guard isFileURL, [nil, "", "localhost"].contains(host()) else {
      throw DocwatchError(
        .invalidPath, cannot: action, BytePath(absoluteString), "it is no file on this machine")
    }
    // A name that is not UTF-8 comes out empty.
    return path(percentEncoded: false)
  }
}

extension DocumentHost {
  fileprivate func registryKey(of file: BytePath) -> BytePath {
    backend.canonical(file.parent).appending(file.name)
  }
}

extension FileAccess {
  fileprivate func write(_ content: Data, to file: BytePath, replacing: Bool, permissions: UInt32?)
    throws
  {
    let path = place(file)
    // History is of one folder, and must not take in a file from elsewhere.
    let isRecorded = workspace.map { path.isWithin($0.folder) } ?? true
    let editor = isRecorded ? editor : FileEditor(editor.files) { _ in }
    // What another program writes there in the same instant is merged, or shows as a conflict.
    _ = try editor.save(path, as: .app, undo: .ifRecorded, permissions: permissions) { current in
      guard current == nil || replacing else { throw Refusal.nameIsTaken }
      return content
    }
  }
}
