import DocwatchSystem
import DocwatchWatcher

/// The changes of a folder that one reader has yet to get. Once many are waiting, each file's become one,
/// so a reader that has stopped costs no more than the folder's listing.
final class ChangeBacklog: Sendable {
  private typealias Entry = (change: FileChange, wasThere: Bool)

  private struct State {
    var entries: ArraySlice<Entry> = []
    /// The count at which they are next folded.
    var foldAt: Int = ChangeBacklog.slack
  }

  private static let slack: Int = 1024

  private let state: Guarded<State> = Guarded(State())
  private let (signals, signal): (AsyncStream<Void>, AsyncStream<Void>.Continuation) =
    AsyncStream.makeStream(bufferingPolicy: .bufferingNewest(1))

  /// `wasThere` says whether the change's path had a file before it.
  func add(_ change: FileChange, wasThere: Bool) {
    state.withLock { state in
      state.entries.append((change, wasThere))
      guard state.entries.count >= state.foldAt else { return }
      state.entries = Self.folded(state.entries)[...]
      state.foldAt = 2 * state.entries.count + Self.slack
    }
    signal.yield()
  }

  /// Nil once the reading task is cancelled.
  func next() async -> FileChange? {
    var signals = signals.makeAsyncIterator()
    while true {
      if let entry = state.withLock({ $0.entries.popFirst() }) { return entry.change }
      guard await signals.next() != nil else { return nil }
    }
  }

  /// A rename becomes a deletion and a creation.
  private static func folded(_ entries: ArraySlice<Entry>) -> [Entry] {
    var net: [BytePath: (wasThere: Bool, file: WatchedFile?, last: FileChange)] = [:]
    for (change, wasThere) in entries {
      if let source = change.source { net[source] = (net[source]?.wasThere ?? true, nil, change) }
      net[change.bytePath] = (net[change.bytePath]?.wasThere ?? wasThere, change.file, change)
    }
    return net.sorted { $0.key < $1.key }.compactMap { path, end in
      guard end.wasThere || end.file != nil else { return nil }
      let kind: FileChange.Kind = end.file == nil ? .deleted : end.wasThere ? .modified : .created
      return (FileChange(kind, path, file: end.file, time: end.last.time), end.wasThere)
    }
  }
}
