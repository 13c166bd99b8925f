import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// Real files, watched through the kernel. Its mutable state is confined to the event loop, which
/// makes it `Sendable`.
package final class FileBackend: ContainerBackend, @unchecked Sendable {
  /// The watches of one document. Confined to the event loop.
  private final class Watch: @unchecked Sendable {
    weak var document: (any OpenDocument)?
    var file: FileWatch?
    /// The document's path with any last link followed, while its sidecars are followed.
    var target: BytePath?
  }

  /// The temporary files and conflict copies in one folder, and the documents that care.
  private struct Folder {
    let index: NameIndex
    var watches: [BytePath: [Watch]] = [:]
  }

  private let options: ContainerOptions
  private let context: WatchContext
  private let loop: EventLoop
  private let settings: FileStorage.Settings
  private var folders: [BytePath: Folder] = [:]
  /// Answers the command line while any document is open.
  private var server: LineServer?

  /// Set once, before any document is opened.
  package private(set) var history: ContainerHistory?
  package var scheduler: any Scheduler { loop }

  package init(options: ContainerOptions, privateFolder: BytePath? = nil) throws {
    let loop = try EventLoop.shared()
    self.loop = loop
    self.options = options
    context = try WatchContext(options: options.watching) { options.warn($0, on: loop) }
    settings = FileStorage.Settings(
      sizeLimit: options.sizeLimit,
      stateFolder: try options.stateDirectory.map { try BytePath($0).absolute() } ?? Places.state,
      keepsConflictsInState: options.conflictLocation == .stateFolder, privateFolder: privateFolder)
  }

  /// For the container at `root`. `isApps` tells an app's own container from just any folder.
  package convenience init(root: BytePath, app: String, isApps: Bool, options: ContainerOptions)
    throws
  {
    try self.init(options: options, privateFolder: isApps ? root : nil)
    history = ContainerHistory(
      root: root, app: app, isApps: isApps, stateFolder: settings.stateFolder, options: options,
      loop: loop
    ) { [weak self] in self?.show($0) }
  }

  private var documents: [any OpenDocument] {
    folders.flatMap { location, folder in
      folder.watches.values.joined().filter { $0.target?.parent == location }
    }.compactMap { $0.document }
  }

  private func show(_ flags: HistoryJournal.Flags) {
    loop.perform { [self] in
      let documents = documents
      loop.inBackground { [history] in
        for document in documents {
          document.noteOverwritten(history.flatMap { flags[$0.place(of: document.path)] } ?? [])
        }
      }
    }
  }

  package func storage(for path: BytePath) -> any Storage {
    FileStorage(path: path, settings: settings)
  }

  package func canonical(_ folder: BytePath) -> BytePath { folder.canonical() }

  package func watchFolder(
    _ folder: BytePath, matching glob: Glob, handler: @escaping FolderHandler
  ) throws -> any FolderWatch {
    try DirectoryWatcher(
      folder, matching: glob, options: options, scheduler: loop, handler: handler)
  }

  package func create(_ path: BytePath, with content: Data) throws -> Bool {
    try settings.createFolder(of: path)
    return try path.create(with: content)
  }

  package func move(_ source: BytePath, to destination: BytePath) throws -> Bool {
    try settings.createFolder(of: destination)
    return try source.move(toFree: destination)
  }

  package func remove(_ path: BytePath) throws {
    try path.remove()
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
    let watch = Watch()
    watch.document = document
    return loop.performAndWait { [self] in
      context.hub.cycle()
      watch.file = FileWatch(path, context: context) { [self] hint in
        if withSidecars {
          for copy in followSidecars(of: path, for: watch) {
            watch.document?.noteConflictCopy(copy)
          }
        }
        watch.document?.note(hint)
      }
      if folders.isEmpty, let history {
        server = RunningApp.serve(history, on: loop) { [weak self] in self?.documents ?? [] }
      }
      let conflicts = withSidecars ? followSidecars(of: path, for: watch) : []
      let leftovers = watch.target.flatMap { target in
        folders[target.parent]?.index[TemporaryName.key(ofDocument: target.name)]
      }
      return DocumentWatch(leftovers: leftovers ?? [], conflicts: conflicts) { [self] in
        loop.perform { [self] in
          watch.file.take()?.stop()
          leaveFolders(watch)
          if folders.isEmpty { server.take()?.stop() }
          context.hub.cycle()
        }
      }
    }
  }

  /// Returns the conflict copies, if the path has come to lead somewhere new.
  private func followSidecars(of path: BytePath, for watch: Watch) -> Set<BytePath> {
    let target = (try? path.followingLinks()) ?? path
    guard target != watch.target else { return [] }
    leaveFolders(watch)
    watch.target = target
    let key = ConflictName.key(ofDocument: target.name)
    var copies: Set<BytePath> = []
    for location in sidecarFolders(of: target) {
      if folders[location] == nil { folders[location] = Folder(index: index(of: location)) }
      folders[location]?.watches[key, default: []].append(watch)
      copies.formUnion((folders[location]?.index[key] ?? []).map(location.appending))
    }
    return copies
  }

  private func leaveFolders(_ watch: Watch) {
    guard let target = watch.target.take() else { return }
    let key = ConflictName.key(ofDocument: target.name)
    for location in sidecarFolders(of: target) {
      let others = folders[location]?.watches[key]?.filter { $0 !== watch } ?? []
      folders[location]?.watches[key] = others.isEmpty ? nil : others
      if folders[location]?.watches.isEmpty == true {
        folders.removeValue(forKey: location)?.index.stop()
      }
    }
  }

  private func sidecarFolders(of target: BytePath) -> [BytePath] {
    [target.parent, settings.conflictFolder(for: target.parent)].compactMap { $0 }
  }

  private func index(of location: BytePath) -> NameIndex {
    NameIndex(location, context: context) { name in
      TemporaryName(name)?.documentKey ?? ConflictName.key(ofCopy: name)
    } onChange: { [self] key, name in
      for watch in folders[location]?.watches[key] ?? [] {
        watch.document?.noteConflictCopy(location.appending(name))
      }
    }
  }
}
