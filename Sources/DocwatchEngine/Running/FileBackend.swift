import DocwatchFormats
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// Real files, watched through the kernel. Its mutable state is confined to the event loop, which
/// makes it `Sendable`.
package final class FileBackend: ContainerBackend, @unchecked Sendable {
  /// The watches of one document. Confined to the event loop, which makes it `Sendable`. Its
  /// closures capture nothing else, so that they take up no memory.
  private final class Watch: SidecarIndex.Member, @unchecked Sendable {
    let backend: FileBackend
    /// Nil for a document that has no sidecars.
    let path: BytePath?
    var file: FileWatch?

    init(of path: BytePath?, in backend: FileBackend) {
      self.path = path
      self.backend = backend
    }

    func note(_ hint: FileHint) {
      if let found = path.map({ backend.sidecars.follow($0, for: self) }) {
        for copy in found.copies { document?.noteConflictCopy(copy) }
        for name in found.leftovers { document?.noteTemporaryFile(name, exists: true) }
      }
      document?.note(hint)
    }
  }

  private let options: ContainerOptions
  private let context: WatchContext
  private let loop: EventLoop
  private let settings: FileStorage.Settings
  private let sidecars: SidecarIndex
  /// Answers the command line while any document is open.
  private var server: LineServer?

  /// Both are set once, before any document is opened.
  package private(set) var history: ContainerHistory?
  private var root: BytePath?
  package var scheduler: any Scheduler { loop }
  package var files: any FileStore { DiskStore(settings, limits: options.watching.limits) }

  package init(options: ContainerOptions, privateFolder: BytePath? = nil) throws {
    let loop = try EventLoop.shared()
    self.loop = loop
    self.options = options
    context = try WatchContext(options: options.watching) { options.warn($0, on: loop) }
    settings = FileStorage.Settings(
      sizeLimit: options.sizeLimit,
      stateFolder: try options.stateDirectory.map { try BytePath($0).absolute() } ?? Places.state,
      keepsConflictsInState: options.conflictLocation == .stateFolder, privateFolder: privateFolder)
    sidecars = SidecarIndex(context: context, settings: settings)
  }

  package func syntax(of path: BytePath) -> FileSyntax { FileSyntax(of: path, in: root) }

  /// For the container at `root`. `isAppContainer` tells an app's own container from just any folder.
  package convenience init(
    root: BytePath, app: String, isAppContainer: Bool, options: ContainerOptions
  )
    throws
  {
    try self.init(options: options, privateFolder: isAppContainer ? root : nil)
    self.root = root
    history = ContainerHistory(
      root: root, app: app, isAppContainer: isAppContainer, stateFolder: settings.stateFolder,
      options: options,
      loop: loop
    ) { [weak self] in self?.show($0) }
  }

  private func show(_ flags: HistoryJournal.Flags) {
    loop.perform { [self] in
      let documents = sidecars.documents
      loop.inBackground { [history] in
        for document in documents {
          document.noteOverwritten(history.flatMap { flags[$0.place(of: document.path)] } ?? [])
        }
      }
    }
  }

  package func storage(for path: BytePath, permissions: UInt32?) -> any Storage {
    FileStorage(path: path, settings: settings, newFilePermissions: permissions)
  }

  package func canonical(_ folder: BytePath) -> BytePath { folder.canonical() }

  package func watchFolder(
    _ folder: BytePath, matching globs: [Glob], handler: @escaping FolderHandler
  ) throws -> any FolderWatch {
    try DirectoryWatcher(
      folder, matching: globs, options: options, scheduler: loop, handler: handler)
  }

  package func isFolder(_ path: BytePath) -> Bool { (try? FileStatus(of: path).kind) == .folder }

  package func create(_ path: BytePath, with content: Data) throws -> Bool {
    try settings.createFolder(of: path)
    return try path.create(with: content)
  }

  package func move(_ source: BytePath, to destination: BytePath) throws -> Bool {
    try settings.createFolder(of: destination)
    return try source.move(toFree: destination)
  }

  package func catchUp(then completion: @escaping @Sendable () -> Void) {
    loop.perform { [context] in
      context.hub.cycle(catchingUp: true)
      completion()
    }
  }

  package func watch(_ path: BytePath, for document: any OpenDocument, withSidecars: Bool)
    -> DocumentWatch
  {
    let watch = Watch(of: withSidecars ? path : nil, in: self)
    watch.document = document
    return loop.performAndWait { [self] in
      context.hub.cycle()
      watch.file = FileWatch(path, context: context) { watch.note($0) }
      if sidecars.isEmpty, let history {
        server = RunningApp.serve(history, on: loop) { [weak self] in self?.sidecars.documents ?? []
        }
      }
      let found = withSidecars ? sidecars.follow(path, for: watch) : (copies: [], leftovers: [])
      return DocumentWatch(leftovers: found.leftovers, conflicts: found.copies) {
        watch.backend.stop(watch)
      }
    }
  }

  private func stop(_ watch: Watch) {
    loop.perform { [self] in
      watch.file.take()?.stop()
      sidecars.remove(watch)
      if sidecars.isEmpty { server.take()?.stop() }
      context.hub.cycle()
    }
  }
}
