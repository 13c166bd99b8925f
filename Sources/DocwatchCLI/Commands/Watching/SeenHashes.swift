import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher

/// Tells a change of content from a save of the same bytes.
struct SeenHashes {
  /// Every save of a larger file counts as a change.
  static let fileLimit: Int = 64 << 20

  private let folder: BytePath
  private var hashes: [BytePath: ContentHash] = [:]

  init(of files: [WatchedFile], in folder: BytePath) {
    self.folder = folder
    for file in files { hashes[file.bytePath] = hash(of: file.bytePath, takingItAsItIs: true) }
  }

  /// Takes in a change, and says whether there is more to it than a new time.
  mutating func isNews(_ change: FileChange) -> Bool {
    let (path, before) = (change.bytePath, hashes[change.bytePath])
    if let source = change.source { hashes[source] = nil }
    hashes[path] = change.kind == .deleted ? nil : hash(of: path, takingItAsItIs: change.hasWriter)
    return change.kind != .modified || before == nil || hashes[path] != before
  }

  private func hash(of path: BytePath, takingItAsItIs: Bool) -> ContentHash? {
    let reading = try? JudgedReading(
      ofWatched: folder.appending(path), limit: Self.fileLimit, takingItAsItIs: takingItAsItIs)
    return reading.map { ContentHash(of: $0.content) }
  }
}
