import Docwatch
import DocwatchStorage
import FoundationEssentials

/// Files in a dictionary, whose changes are told to documents and folders at once.
final class MemoryBackend: ContainerBackend {
  struct File: Equatable {
    let content: Data
    let stamp: FileStamp

    init(_ content: Data) {
      self.content = content
      let now = Timestamp.now
      // The identity is new for each write, as with an atomic save.
      stamp = FileStamp(
        identity: Fingerprint(words: .random(in: 0...UInt64.max)), size: content.count,
        modified: now, changed: now)
    }
  }

  struct Watcher {
    let path: BytePath
    weak var document: (any OpenDocument)?
  }

  struct State {
    var files: [BytePath: File] = [:]
    var unsaved: [BytePath: [MemoryEdit]] = [:]
    var saveCount: Int = 0
    var saveFailure: DocwatchError.Code?
    var readFailure: DocwatchError.Code?
    var documents: [UUID: Watcher] = [:]
    /// Told of changes with absolute paths.
    var listeners: [UUID: @Sendable ([FileChange]) -> Void] = [:]
  }

  let root: BytePath = "/in-memory/\(UUID())"
  let clock: ManualClock = ManualClock()
  let state: Guarded<State> = Guarded(State())
  let history: ContainerHistory?

  init(options: ContainerOptions) {
    history = TemporaryHistory.make(of: root, options: options) { [state] in
      state.withLock { $0.documents.values.compactMap(\.document) }
    }
  }

  var scheduler: any Scheduler { clock }
  var files: any FileStore { MemoryStore(backend: self) }
  var paths: [BytePath] { state.withLock { $0.files.keys.map(relative) } }

  func relative(_ path: BytePath) -> BytePath {
    BytePath(path.bytes.dropFirst(root.bytes.count + 1))
  }
  func storage(for path: BytePath, permissions: UInt32?) -> any Storage {
    MemoryStorage(path: path, backend: self)
  }
  func catchUp(then completion: @escaping @Sendable () -> Void) { completion() }

  func watch(_ path: BytePath, for document: any OpenDocument, withSidecars: Bool) -> DocumentWatch
  {
    let id = UUID()
    let copies = state.withLock { state in
      state.documents[id] = Watcher(path: path, document: document)
      return state.files.keys.filter { Self.isCopy($0, of: path) }
    }
    return DocumentWatch(leftovers: [], conflicts: Set(copies)) { [state] in
      state.withLock { $0.documents[id] = nil }
    }
  }

  func watchFolder(_ folder: BytePath, matching globs: [Glob], handler: @escaping FolderHandler)
    -> any FolderWatch
  {
    let watch = MemoryFolderWatch(folder, in: self)
    let report: @Sendable ([FileChange]) -> Void = { changes in
      handler(changes.compactMap { $0.seen { $0.relative(to: folder) } }) {}
    }
    let files = state.withLock { state in
      state.listeners[watch.id] = report
      return state.files
    }
    report(Self.changes(from: [:], to: files))
    return watch
  }

  func isFolder(_ path: BytePath) -> Bool {
    state.withLock { $0.files.keys.contains { $0 != path && $0.isWithin(path) } }
  }

  func create(_ path: BytePath, with content: Data) throws -> Bool {
    try save { files in
      guard files[path] == nil else { return false }
      files[path] = File(content)
      return true
    }
  }

  func move(_ source: BytePath, to destination: BytePath) throws -> Bool {
    try save { files in
      guard files.keys.contains(where: { $0.isWithin(source) }) else {
        throw Refusal(.notFound, "there is no such file")
      }
      if files.keys.contains(where: { $0.isWithin(destination) }) { return false }
      Self.move(source, to: destination, in: &files)
      return true
    }
  }

  /// A file, or all in a folder.
  static func move(_ source: BytePath, to destination: BytePath, in files: inout [BytePath: File]) {
    for path in files.keys {
      guard let inner = path.relative(to: source) else { continue }
      files[destination.appending(inner)] = files.removeValue(forKey: path)
    }
  }

  /// Makes one of the app's changes, which returns whether it took place.
  @discardableResult
  func save(_ change: (inout [BytePath: File]) throws -> Bool) throws -> Bool {
    if let code = state.withLock({ $0.saveFailure }) { throw Self.simulated(code) }
    let isDone = try changeExternally(change)
    if isDone { state.withLock { $0.saveCount += 1 } }
    return isDone
  }

  static func simulated(_ code: DocwatchError.Code) -> Refusal {
    Refusal(code, "the test simulates \(code)")
  }

  func changeExternally<Result>(_ change: (inout [BytePath: File]) throws -> Result) rethrows
    -> Result
  {
    let (result, before, after) = try state.withLock { state in
      let before = state.files
      return (try change(&state.files), before, state)
    }
    let changed = Set(before.keys).union(after.files.keys).filter { before[$0] != after.files[$0] }
    for watcher in after.documents.values {
      if changed.contains(watcher.path) { watcher.document?.note(FileHint(.done, at: clock.now)) }
      for copy in changed where Self.isCopy(copy, of: watcher.path) {
        watcher.document?.noteConflictCopy(copy)
      }
    }
    let changes = Self.changes(from: before, to: after.files)
    for listener in after.listeners.values { listener(changes) }
    return result
  }

  func hintAll() {
    let now = state.withLock { $0 }
    for watcher in now.documents.values { watcher.document?.note(FileHint(nil, at: clock.now)) }
    for listener in now.listeners.values { listener([]) }
  }

  private static func changes(from old: [BytePath: File], to new: [BytePath: File]) -> [FileChange]
  {
    let gone = old.filter { new[$0.key] == nil }.map { ($0.value.stamp.identity, $0.key) }
    var sources = Dictionary(gone) { first, _ in first }
    let written = new.filter { old[$0.key] != $0.value }.sorted { $0.key < $1.key }.map {
      path, file in
      let source = sources.removeValue(forKey: file.stamp.identity)
      return FileChange(
        source != nil ? .renamed : old[path] == nil ? .created : .modified, path, from: source,
        file: WatchedFile(path, file.stamp))
    }
    return written + sources.values.sorted().map { FileChange(.deleted, $0, file: nil) }
  }

  private static func isCopy(_ copy: BytePath, of document: BytePath) -> Bool {
    copy.parent == document.parent
      && ConflictName.key(ofAnyCopy: copy.name) == ConflictName.key(ofDocument: document.name)
  }
}

extension MemoryBackend: StandInFiles {
  var backend: any ContainerBackend { self }

  func location(of path: BytePath) -> BytePath {
    path.isWithin(root) ? path : path.components.reduce(root) { $0.appending($1) }
  }

  func layers(_ sources: [LayerSource]) -> any LayerFiles { MemoryLayers(sources, in: self) }
}
