import DocwatchFormats
import DocwatchHistory
import DocwatchMerge
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// One change to a file's bytes by a program that does not keep it open. It runs a document's own
/// reconciler, and so has all the guarantees of a document's save.
package struct SafeSave {
  /// Gets nil if there is no file, and returns nil to leave the file as it is.
  package typealias Change = (_ current: Data?) throws -> Data?

  private let path: BytePath
  private let files: any FileStore
  /// For a file that has to be created.
  package var permissions: UInt32?
  /// Whether the new content gives way to another program's write in the same instant, and is not
  /// merged with it.
  package var givesWay: Bool = false
  /// Where the rules are by which such a write is merged.
  package var container: BytePath?

  package init(_ path: BytePath, in files: any FileStore) {
    self.path = path
    self.files = files
  }

  /// Blocks until the result is durable. What another program writes meanwhile is merged, or kept as
  /// a conflict copy. `sink` hears of what the file held before `change` is asked, and of the rest.
  package func run(telling sink: VersionSink? = nil, _ change: @escaping Change) throws
    -> SaveResult
  {
    let yieldingContent = Guarded<Data?>(nil)
    let format = FileFormat(yieldingContent: yieldingContent)
    var context = PassContext(limits: files.limits, clock: files.clock) { _ in }
    context.sink = { sink }
    context.syntax = { [path, container] in FileSyntax(of: path, in: container).keepingBoth }
    let storage = files.storage(for: path, permissions: permissions)
    let reconciler = Reconciler(
      path: path, memory: Memory(nil, codec: Codec(format: format, default: .some(nil))),
      storage: storage, from: RestingFile(), context: context)

    var changeError: (any Error)?
    var request = PassRequest<Data?>(.saved, isUrgent: true)
    request.transactions = [
      Transaction { [givesWay] current in
        do {
          guard let content = try change(current) else { return nil }
          if givesWay { yieldingContent.withLock { $0 = content } }
          return content
        } catch {
          changeError = error
          return nil
        }
      }
    ]
    var result = SaveResult.unchanged
    // The caller still has an edit that fails, so it is not set aside as a closing document's is.
    for goal in [Goal.saved, .finished] {
      request.goal = goal
      while true {
        let outcome = reconciler.pass(request)
        result.add(outcome.result)
        if outcome.reaches(goal) { break }
        if let failure = outcome.failure {
          storage.removeNewFolders()
          throw result.copies.reduce(failure) { $0.adding("Another edit of it is kept as \($1).") }
        }
        files.clock.nap(until: outcome.retryAt ?? files.clock.now)
      }
      request.transactions = []
    }
    if let changeError { throw changeError }
    return result
  }
}

/// A file's exact bytes, or nil for no file, merged as `docwatch merge` would.
private struct FileFormat: DocumentFormat {
  /// The content that is not to be merged, once it is known.
  let yieldingContent: Guarded<Data?>

  var syntax: FileSyntax = FileSyntax(.text)

  var keepsUnknownContent: Bool { true }

  func withSyntax(_ syntax: FileSyntax) -> FileFormat {
    FileFormat(yieldingContent: yieldingContent, syntax: syntax)
  }

  func decode(_ data: Data) -> Data? { data }
  func encode(_ value: Data?) -> Data { value ?? Data() }
  func isSame(_ left: Data?, _ right: Data?) -> Bool { left == right }

  func merge(base: Data?, mine: Data?, theirs: Data?) -> MergeResult<Data?> {
    if let yielding = yieldingContent.withLock({ $0 }), mine == yielding {
      return MergeResult(theirs)
    }
    let merged = syntax.mergeCleanly(base: base ?? Data(), mine ?? Data(), theirs ?? Data())
    return MergeResult(merged ?? mine, hasConflict: merged == nil)
  }
}
