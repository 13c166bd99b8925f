import Docwatch
import FoundationEssentials

/// A folder that exists only in memory, with a container on it, for an app's own tests.
///
/// ```swift
/// let files = InMemoryFiles(["notes.md": "one\n"])
/// let notes = try files.container.open("notes.md", default: "")
/// files.write("two\n", to: "notes.md")       // `notes.value` has changed on return
/// notes.value += "three\n"
/// files.clock.advance(by: .milliseconds(200))  // now it is saved
/// ```
///
/// Documents behave as on disk, with merges and conflict copies. Nothing is shared between two of
/// these, so tests can run in parallel.
public final class InMemoryFiles: Sendable {
  private let backend: MemoryBackend
  private let running: Guarded<DocumentContainer?> = Guarded(nil)

  /// Whatever is opened with these options uses these files and this clock: a read-only handle, a file
  /// that the user has picked, a `LayeredConfig` or another container. A path such as `/etc/myd.toml` is
  /// then the one that ``write(_:to:)-(String,_)`` takes.
  public let options: ContainerOptions

  /// Creates the folder with some text files in it.
  ///
  /// With the option `history: .on()`, versions are kept too, in a temporary database.
  public init(_ files: [String: String] = [:], options: ContainerOptions = ContainerOptions()) {
    var options = options
    options.watching.settleTime = .zero
    backend = MemoryBackend(options: options)
    options.standIn = backend
    self.options = options
    for (path, text) in files { write(text, to: path) }
  }

  /// The container to give the app.
  public var container: DocumentContainer {
    running.withLock { running in
      let container =
        running
        ?? DocumentContainer(
          backend.root, backend: backend, options: options, unfinished: UnfinishedDocuments())
      running = container
      return container
    }
  }

  /// An environment whose default container, and so its preferences, are these files.
  public var environment: InjectedValues {
    var environment = InjectedValues.current
    environment.container = container
    return environment
  }

  /// The time that debouncing and retries go by.
  public var clock: ManualClock { backend.clock }

  /// Closes the container as the end of the app would. ``container`` is then a new one.
  public func relaunch() async {
    // What cannot be saved has been set aside for the next open, as at a real exit.
    try? await running.withLock { $0.take() }?.close()
  }

  /// The paths of all files, sorted.
  public var paths: [String] { backend.paths.sorted().map(\.text) }

  /// How many times the app has written a file.
  public var saveCount: Int { backend.state.withLock { $0.saveCount } }

  /// A file's bytes, or nil if there is no such file.
  public func data(of path: String) -> Data? {
    backend.state.withLock { $0.files[location(path)]?.content }
  }

  /// A file's text, or nil if there is no such file.
  public func text(of path: String) -> String? {
    data(of: path).map { String(decoding: $0, as: UTF8.self) }
  }

  /// Writes a file as another program would.
  public func write(_ text: String, to path: String) {
    write(Data(text.utf8), to: path)
  }

  /// Writes a file as another program would.
  public func write(_ data: Data, to path: String) {
    backend.changeExternally { $0[location(path)] = MemoryBackend.File(data) }
  }

  /// Deletes a file as another program would.
  public func remove(_ path: String) {
    backend.changeExternally { $0[location(path)] = nil }
  }

  /// Renames a file or a folder as another program would.
  public func rename(_ path: String, to newPath: String) {
    backend.changeExternally { MemoryBackend.move(location(path), to: location(newPath), in: &$0) }
  }

  /// While this is set, each of the app's writes fails with that code, such as `.noSpace`.
  public var saveFailure: DocwatchError.Code? {
    get { backend.state.withLock { $0.saveFailure } }
    set { backend.state.withLock { $0.saveFailure = newValue } }
  }

  /// While this is set, each of the app's reads fails with that code, such as `.permissionDenied`.
  public var readFailure: DocwatchError.Code? {
    get { backend.state.withLock { $0.readFailure } }
    set {
      backend.state.withLock { $0.readFailure = newValue }
      backend.hintAll()
    }
  }

  private func location(_ path: String) -> BytePath {
    backend.location(of: BytePath(path))
  }
}
