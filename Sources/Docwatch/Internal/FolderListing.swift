import DocwatchEngine
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher

/// The paths of a ``DocumentFolder``.
final class FolderListing: Sendable {
  private struct State {
    var paths: Set<BytePath> = []
    /// Sorted when first asked for.
    var sorted: [String]?
  }

  let glob: Glob
  private let registryKey: BytePath
  private let state: Guarded<State> = Guarded(State())
  private let signal: ObservationSignal = ObservationSignal()

  init(_ pattern: String, in container: DocumentContainer) throws {
    guard let glob = Glob(try DocumentContainer.normalized(BytePath(pattern)).bytes[...]) else {
      throw Refusal(.invalidPath, "the pattern has an unclosed [ or ends with a backslash")
    }
    self.glob = glob
    registryKey = container.key("")
  }

  var paths: [String] {
    signal.noteRead()
    return state.withLock { state in
      let sorted = state.sorted ?? state.paths.sorted().map(\.text)
      state.sorted = sorted
      return sorted
    }
  }

  func includes(_ path: BytePath) -> Bool {
    glob.matches(path: path.bytes) && ConflictName.key(ofAnyCopy: path.name) == nil
      && String(validating: path.bytes, as: UTF8.self) != nil
  }

  @Sendable func apply(_ changes: [BytePath: Bool], then done: @escaping @Sendable () -> Void) {
    let relevant = changes.filter { includes($0.key) }
    // Open documents follow their files first, so that opening the new path finds them there.
    let left = relevant.filter { !$0.value }.keys.compactMap {
      DocumentRegistry.shared.document(at: registryKey.appending($0))
    }
    left.reach(.current) { [self] _ in
      show(relevant)
      done()
    }
  }

  private func show(_ relevant: [BytePath: Bool]) {

    let isChanged = state.withLock { state in
      let effective = relevant.filter { state.paths.contains($0.key) != $0.value }
      state.paths.formSymmetricDifference(effective.keys)
      if !effective.isEmpty { state.sorted = nil }
      return !effective.isEmpty
    }
    if isChanged { signal.announce() }
  }
}
