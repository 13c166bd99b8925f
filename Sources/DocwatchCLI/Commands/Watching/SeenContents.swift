import DocwatchMerge
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher

/// What each watched file held when it was last looked at, in a bounded amount of memory.
struct SeenContents {
  enum Difference {
    /// Nil stands for no file.
    case edit(old: [UInt8]?, new: [UInt8]?, oldName: BytePath)
    case unknown(reason: String)
  }

  private enum Entry {
    case kept([UInt8], order: Int)
    case unknown(reason: String)

    static let dropped: Entry = .unknown(
      reason: "The earlier content did not fit in the \(totalLimit >> 20) MiB kept for all files.")
    static let tooLarge: Entry = .unknown(
      reason: "The file is or was larger than the limit of \(fileLimit >> 20) MiB.")

    var content: [UInt8]? { if case .kept(let content, _) = self { content } else { nil } }
  }

  static let fileLimit: Int = 4 << 20
  static let totalLimit: Int = 64 << 20

  private let folder: BytePath
  private var entries: [BytePath: Entry] = [:]
  private var total: Int = 0
  /// Rises with each change, to tell which contents are the oldest.
  private var order: Int = 0

  /// Reads the newest files, up to the limit.
  init(of files: [WatchedFile], in folder: BytePath) {
    self.folder = folder
    var room = Self.totalLimit
    for (rank, file) in files.sorted(by: { $0.modified > $1.modified }).enumerated() {
      guard file.size <= min(room, Self.fileLimit) else {
        store(file.size > Self.fileLimit ? .tooLarge : .dropped, at: file.bytePath)
        continue
      }
      room -= file.size
      let entry = look(at: file.bytePath, takingItAsItIs: true, order: -rank)
      store(entry, at: file.bytePath)
    }
  }

  /// Takes in a change, and says what it did to the content.
  mutating func update(
    for change: FileChange
  ) -> Difference {
    let path = change.bytePath
    // A file that is moved over another is a save of that other.
    let oldName = entries[path] == nil ? change.source ?? path : path
    let old = entries[oldName]
    if let source = change.source { store(nil, at: source) }
    order += 1
    var new: Entry?
    if change.kind != .deleted {
      new = look(at: path, takingItAsItIs: change.hasWriter, order: order)
      guard new != nil else {
        store(old, at: path)
        return .unknown(reason: "The file is changing again; a later diff includes this change.")
      }
    }
    store(new, at: path)
    for case .unknown(let reason)? in [new, old] { return .unknown(reason: reason) }
    return .edit(old: old?.content, new: new?.content, oldName: oldName)
  }

  /// Nil if the file is gone or half written, in which case another change will be reported.
  private func look(
    at path: BytePath, takingItAsItIs: Bool, order: Int
  ) -> Entry? {
    do {
      guard
        let reading = try JudgedReading(
          ofWatched: folder.appending(path), limit: Self.fileLimit, takingItAsItIs: takingItAsItIs)
      else {
        return nil
      }
      let content = Array(reading.content)
      if FileDiff.isText(content) { return .kept(content, order: order) }
      // A diff says only whether binary files differ, so a short binary stand-in will do.
      return .kept([0] + "\(Fingerprint(content))".utf8, order: order)
    } catch {
      let error = DocwatchError(cannot: "read", path, error)
      return error.code == .tooLarge ? .tooLarge : .unknown(reason: error.description)
    }
  }

  private mutating func store(_ entry: Entry?, at path: BytePath) {
    total += (entry?.content?.count ?? 0) - (entries[path]?.content?.count ?? 0)
    entries[path] = entry
    if total > Self.totalLimit { dropOldest() }
  }

  /// Frees more than is needed, so that the sorting is rare.
  private mutating func dropOldest() {
    var kept: [(path: BytePath, size: Int, order: Int)] = []
    for case (let path, .kept(let content, let order)) in entries {
      kept.append((path, content.count, order))
    }
    for file in kept.sorted(by: { $0.order < $1.order })
    where total > Self.totalLimit - Self.fileLimit {
      entries[file.path] = .dropped
      total -= file.size
    }
  }
}
