import DocwatchEngine
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher

/// The files of a ``DocumentFolder``, and those who follow their changes.
final class FolderListing: Sendable {
  private struct Reader {
    weak var backlog: ChangeBacklog?
  }

  private struct State {
    var files: [BytePath: WatchedFile] = [:]
    /// These two are sorted when first asked for.
    var paths: [String]?
    var entries: [WatchedFile]?
    var readers: [Reader] = []
  }

  /// A file is listed if it matches any.
  let globs: [Glob]
  private let registryKey: BytePath
  private let state: Guarded<State> = Guarded(State())
  private let pathsSignal: ObservationSignal = ObservationSignal()
  private let entriesSignal: ObservationSignal = ObservationSignal()

  init(_ pattern: String, in container: DocumentContainer) throws {
    guard pattern.utf8.count <= BytePath.maximumLength else {
      throw Refusal(.invalidPath, "the pattern is longer than any path")
    }
    globs = try Glob.alternatives(of: Array(pattern.utf8)).map { pattern in
      guard let glob = Glob(try DocumentContainer.normalized(BytePath(pattern)).bytes[...]) else {
        throw Refusal(.invalidPath, "the pattern has an unclosed [ or ends with a backslash")
      }
      return glob
    }
    registryKey = container.key("")
  }

  var paths: [String] {
    pathsSignal.noteRead()
    return state.withLock { state in
      let sorted = state.paths ?? state.files.keys.sorted().map(\.text)
      state.paths = sorted
      return sorted
    }
  }

  var entries: [WatchedFile] {
    entriesSignal.noteRead()
    return state.withLock { state in
      let sorted = state.entries ?? state.files.values.sorted { $0.bytePath < $1.bytePath }
      state.entries = sorted
      return sorted
    }
  }

  func paths(within folder: BytePath) -> [BytePath] {
    state.withLock { $0.files.keys.filter { $0.isWithin(folder) } }
  }

  func includes(_ path: BytePath) -> Bool {
    globs.contains { $0.matches(path: path.bytes) } && ConflictName.key(ofAnyCopy: path.name) == nil
      && String(validating: path.bytes, as: UTF8.self) != nil
  }

  /// Whether a file below this folder could be listed.
  func reaches(into folder: BytePath) -> Bool { globs.contains { $0.reaches(into: folder.bytes) } }

  /// The changes from now on, for as long as the result is held.
  func follow() -> ChangeBacklog {
    let backlog = ChangeBacklog()
    state.withLock { $0.readers.append(Reader(backlog: backlog)) }
    return backlog
  }

  @Sendable func apply(_ changes: [FileChange], then done: @escaping @Sendable () -> Void) {
    let relevant = changes.compactMap { $0.seen { includes($0) ? $0 : nil } }
    // Open documents follow their files first, so that opening the new path finds them there.
    let left = relevant.compactMap { $0.kind == .deleted ? $0.bytePath : $0.source }.compactMap {
      DocumentRegistry.shared.document(at: registryKey.appending($0))
    }
    left.reach(.current) { [self] _ in
      if !relevant.isEmpty { show(relevant) }
      done()
    }
  }

  private func show(_ changes: [FileChange]) {
    let hasNewPaths = state.withLock { state in
      state.readers.removeAll { $0.backlog == nil }
      var hasNewPaths = false
      for change in changes {
        let wasThere = state.files[change.bytePath] != nil
        if let source = change.source { state.files[source] = nil }
        state.files[change.bytePath] = change.file
        if change.kind != .modified { hasNewPaths = true }
        for reader in state.readers { reader.backlog?.add(change, wasThere: wasThere) }
      }
      state.entries = nil
      if hasNewPaths { state.paths = nil }
      return hasNewPaths
    }
    if hasNewPaths { pathsSignal.announce() }
    entriesSignal.announce()
  }
}
