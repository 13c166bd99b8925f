import DocwatchHistory
import DocwatchMerge
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// One change to a file's bytes, with all the guarantees of a document's save.
package struct SafeSave {
  private let path: BytePath
  private let origin: DocumentVersion.Origin
  private let sink: VersionSink?

  /// `sink` hears of what the file held before `change` is asked, and of what was written.
  package init(_ path: BytePath, origin: DocumentVersion.Origin, sink: VersionSink?) {
    (self.path, self.origin, self.sink) = (path, origin, sink)
  }

  /// Blocks until the result is durable. `change` gets nil if there is no file, and returns nil to
  /// leave it as it is. What another program writes meanwhile is merged, or kept as a conflict copy.
  /// `permissions` are for a file that has to be created. Content that is `tentative` is not merged,
  /// but gives way.
  package func run(
    sizeLimit: Int = 64 << 20, permissions: UInt32? = nil, tentative: Data? = nil,
    _ change: @escaping (Data?) throws -> Data?
  ) throws {
    var settings = FileStorage.Settings(sizeLimit: sizeLimit)
    settings.createsPrivately = permissions != nil
    var isCreated = false
    let codec = Codec(
      format: FileFormat(kind: FileMerge.Kind(of: path), tentative: tentative), default: .some(nil))
    let reconciler = Reconciler(
      path: path, codec: codec, memory: Memory(nil, codec: codec),
      storage: FileStorage(path: path, settings: settings),
      options: WatchOptions(), clock: { .now }, warn: { _ in })
    let origin = origin
    reconciler.sink = { [sink] in
      sink.map { sink in
        { observation in
          var observation = observation
          if observation.origin == .app { observation.origin = origin }
          sink(observation)
        }
      }
    }
    var refusal: (any Error)?
    var request = PassRequest<Data?>(.saved, isUrgent: true)
    request.transactions = [
      Transaction { current, _ in
        do {
          let content = try change(current)
          isCreated = current == nil && content != nil
          return content.map { $0 }
        } catch {
          refusal = error
          return nil
        }
      }
    ]
    // The caller still has an edit that fails, so it is not set aside as a closing document's is.
    for goal in [Goal.saved, .finished] {
      request.goal = goal
      while case let outcome = reconciler.pass(request), !outcome.reaches(goal) {
        if let failure = outcome.failure { throw failure }
        Threads.sleep(for: min((outcome.retryAt ?? .now) - .now, .milliseconds(20)))
      }
      request.transactions = []
    }
    if let refusal { throw refusal }
    // A filesystem without modes has the file all the same.
    if isCreated, let permissions { try? path.setPermissions(permissions) }
  }
}

/// A file's exact bytes, or nil for no file, merged as `docwatch merge` would.
private struct FileFormat: DocumentFormat {
  let kind: FileMerge.Kind
  let tentative: Data?

  func decode(_ data: Data) -> Data? { data }
  func encode(_ value: Data?) -> Data { value ?? Data() }

  func merge(base: Data?, mine: Data?, theirs: Data?) -> MergeResult<Data?> {
    if let tentative, mine == tentative { return MergeResult(theirs, hasConflict: false) }
    let merged = kind.mergeCleanly(base: base ?? Data(), mine ?? Data(), theirs ?? Data())
    return MergeResult(merged ?? mine, hasConflict: merged == nil)
  }
}

extension FileMerge.Kind {
  package init(of path: BytePath) {
    self = [".json", ".jsonc"].contains(where: path.text.lowercased().hasSuffix) ? .json : .text
  }

  /// Nil if the edits overlap, or if a side is not the JSON that its name promises.
  package func mergeCleanly(base: Data, _ first: Data, _ second: Data) -> Data? {
    let result = try? FileMerge.merge(
      base: [UInt8](base), ours: [UInt8](first), theirs: [UInt8](second), as: self, labels: ("", "")
    )
    return result.flatMap { $0.conflicts == 0 ? Data($0.bytes) : nil }
  }
}
