import Docwatch
import DocwatchStorage
import FoundationEssentials

/// Files in a dictionary, whose changes are told to documents and folders at once.
final class MemoryBackend: ContainerBackend {
  struct File: Equatable {
    let content: Data
    /// New for each write, as with an atomic save.
    let identity: Fingerprint = Fingerprint(words: .random(in: 0...UInt64.max))

    init(_ content: Data) {
      self.content = content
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
    var folders: [UUID: FolderHandler] = [:]
  }

  let root: BytePath = "/in-memory/\(UUID())"
  let clock: ManualClock = ManualClock()
  let state: Guarded<State> = Guarded(State())

  var scheduler: any Scheduler { clock }
  var files: any FileStore { MemoryStore(backend: self) }
  var paths: [BytePath] { state.withLock { $0.files.keys.map(relative) } }

  func relative(_ path: BytePath) -> BytePath {
    BytePath(path.bytes.dropFirst(root.bytes.count + 1))
  }
  func canonical(_ folder: BytePath) -> BytePath { folder }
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

  func watchFolder(_ folder: BytePath, matching glob: Glob, handler: @escaping FolderHandler)
    -> any FolderWatch
  {
    let watch = MemoryFolderWatch(backend: self)
    state.withLock { $0.folders[watch.id] = handler }
    handler(Dictionary(uniqueKeysWithValues: paths.map { ($0, true) })) {}
    return watch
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
      guard files[source] != nil else { throw Refusal(.notFound, "there is no such file") }
      guard files[destination] == nil else { return false }
      files[destination] = files.removeValue(forKey: source)
      return true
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
    let listed = Dictionary(
      uniqueKeysWithValues: changed.map { (relative($0), after.files[$0] != nil) })
    for handler in after.folders.values { handler(listed) {} }
    return result
  }

  func hintAll() {
    for watcher in state.withLock({ $0.documents.values }) {
      watcher.document?.note(FileHint(nil, at: clock.now))
    }
  }

  private static func isCopy(_ copy: BytePath, of document: BytePath) -> Bool {
    copy.parent == document.parent
      && ConflictName.key(ofAnyCopy: copy.name) == ConflictName.key(ofDocument: document.name)
  }
}

private final class MemoryFolderWatch: FolderWatch {
  let id: UUID = UUID()
  private let backend: MemoryBackend

  init(backend: MemoryBackend) {
    self.backend = backend
  }

  deinit {
    _ = backend.state.withLock { $0.folders.removeValue(forKey: id) }
  }

  func locate(_ identity: Fingerprint) -> BytePath? {
    backend.state.withLock { $0.files.first { $0.value.identity == identity }?.key }.map(
      backend.relative)
  }

  func catchUp(then completion: @escaping @Sendable () -> Void) { completion() }
}
