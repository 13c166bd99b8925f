import DocwatchEngine
import DocwatchSystem

/// A folder of documents, and the writer that saves them.
///
/// It watches only what its open documents need. Documents stay open while they have a handle or
/// an unsaved edit, even if the container is released.
public final class DocumentContainer: Sendable {
  let root: BytePath
  let backend: any ContainerBackend
  let host: DocumentHost
  let membership: DocumentRegistry.Member = DocumentRegistry.Member()
  let preferenceStores: PreferenceStores = PreferenceStores()

  /// The folder's absolute path.
  public var directory: String { root.text }

  /// Uses a folder, which must exist.
  public convenience init(directory: String, options: ContainerOptions = ContainerOptions()) throws
  {
    try self.init(BytePath(directory), app: nil, options: options)
  }

  /// Uses `$XDG_DATA_HOME/<app>/Documents`, which the first save makes for its owner alone.
  public convenience init(app: String, options: ContainerOptions = ContainerOptions()) throws {
    try self.init(Places.container(ofApp: app), app: app, options: options)
  }

  /// Uses `$XDG_CONFIG_HOME/<app>`, which the first save makes for its owner alone.
  public convenience init(config app: String, options: ContainerOptions = ContainerOptions()) throws
  {
    try self.init(Places.configuration(ofApp: app), app: app, options: options)
  }

  /// Without an `app` whose container it is, the folder must exist.
  convenience init(_ folder: BytePath, app: String?, options: ContainerOptions) throws {
    if let files = options.standIn {
      self.init(
        files.location(of: folder), backend: files.backend, options: options,
        unfinished: UnfinishedDocuments())
      return
    }
    do {
      let root = try folder.absolute()
      if app == nil { try FileStatus(of: root, followLinks: true).require(.folder) }
      let backend = try FileBackend(
        root: root, app: app ?? Self.executableName, isAppContainer: app != nil, options: options)
      self.init(root, backend: backend, options: options, unfinished: .process)
    } catch {
      throw DocwatchError(cannot: "open the container", folder, error)
    }
  }

  package init(
    _ root: BytePath, backend: any ContainerBackend, options: ContainerOptions,
    unfinished: UnfinishedDocuments
  ) {
    self.root = root
    self.backend = backend
    host = DocumentHost(backend: backend, options: options, unfinished: unfinished)
  }

  /// Saves every unsaved edit, durably. If some cannot be saved, it saves the rest and throws. Documents
  /// that are saved only on request are left as they are.
  public func flush() async throws {
    try await completion { documents.reach(.saved, then: $0) }
  }

  /// Returns once every change made to an open document's file before the call has been
  /// published. Writes nothing.
  public func barrier() async {
    try? await completion { done in
      host.backend.catchUp { self.documents.reach(.current, then: done) }
    }
  }

  /// Saves everything and stops watching. Later edits are not saved, and say so in their `error`.
  ///
  /// An edit that cannot be saved goes to the state folder, to be merged by the next open, and the
  /// failure is thrown. The container is closed either way.
  public func close() async throws {
    let documents = DocumentRegistry.shared.close(membership)
    InjectedValues.noteNewDefaults()
    defer {
      for document in DocumentRegistry.shared.removeUnshared(membership) { document.close() }
    }
    try await host.finish(documents)
  }

  private var documents: [any OpenDocument] { DocumentRegistry.shared.documents(of: membership) }

  /// Opens a document, whatever its first read finds. With a `tracker` it follows its file through
  /// renames, until it is opened without one.
  func handle<Value>(
    _ path: String, initial: Value, codec: Codec<Value>, tracker: RenameTracker? = nil
  )
    throws(DocwatchError) -> DocumentHandle<Value>
  {
    do {
      let relative = try Self.normalized(BytePath(path))
      let part: BytePath = codec.isPartial ? "\(ObjectIdentifier(Value.self))" : ""
      let handle = try DocumentRegistry.shared.handle(
        at: key(relative).appending(part), for: membership, codec: codec
      ) {
        let core = DocumentCore(
          path: root.appending(relative), initial: initial, codec: codec, host: host)
        core.tracker = tracker
        return core
      }
      let core = try handle.core.get()
      if tracker == nil { core.tracker = nil }
      core.load()
      return handle
    } catch {
      throw DocwatchError(cannot: "open", BytePath(path), error)
    }
  }

  /// What the registry knows a document by.
  func key(_ relative: BytePath) -> BytePath { backend.canonical(root).appending(relative) }

  static func normalized(_ path: BytePath) throws(Refusal) -> BytePath {
    if path.isAbsolute { throw Refusal(.invalidPath, "the path must be relative to the container") }
    if path.bytes.contains(0) { throw Refusal(.invalidPath, "the path holds a NUL character") }
    var names: [BytePath] = []
    for name in path.components {
      if name != ".." {
        names.append(name)
      } else if names.popLast() == nil {
        throw Refusal(.invalidPath, "the path leads out of the container")
      }
    }
    if names.isEmpty || path.name.isEmpty { throw Refusal(.invalidPath, "the path names no file") }
    return BytePath(names.map(\.bytes).joined(separator: [UInt8(ascii: "/")]))
  }
}
