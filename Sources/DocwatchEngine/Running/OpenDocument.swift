import DocwatchHistory
import DocwatchStorage
import DocwatchSystem

/// A document of any type, as its container, its writer and its watch see it.
package protocol OpenDocument: AnyObject, Sendable {
  var path: BytePath { get }
  var isDirty: Bool { get }
  var condition: (status: DocumentStatus, error: DocwatchError?) { get }
  var typeName: String { get }
  /// Whether `UnfinishedDocuments` holds it. Only that sets it.
  var isHeld: Bool { get set }
  func saveSoon()
  func note(_ hint: FileHint)
  func noteConflictCopy(_ copy: BytePath)
  /// One of its temporary files has come or gone. The next save clears up any that was abandoned.
  func noteTemporaryFile(_ name: BytePath, exists: Bool)
  /// Calls observers, so it is not for the event loop.
  func noteOverwritten(_ versions: [DocumentVersion])
  /// Calls back, on a background thread, once the goal is reached or cannot be.
  func reach(_ goal: Goal, then completion: @escaping @Sendable (DocwatchError?) -> Void)
  /// Keeps the document off the disk until `resume`, so that its file can be moved. Calls back once it is.
  func pause(then completion: @escaping @Sendable () -> Void)
  /// `destination` is where its file has been moved to, if it has.
  func resume(at destination: BytePath?)
  func close()
}

extension Collection<any OpenDocument> {
  /// Brings all the documents to the goal at once. Calls back with the first failure.
  package func reach(_ goal: Goal, then completion: @escaping @Sendable (DocwatchError?) -> Void) {
    if isEmpty { return completion(nil) }
    let progress = Guarded<(remaining: Int, failure: DocwatchError?)>((count, nil))
    for document in self {
      document.reach(goal) { failure in
        let now = progress.withLock { progress in
          progress = (progress.remaining - 1, progress.failure ?? failure)
          return progress
        }
        if now.remaining == 0 { completion(now.failure) }
      }
    }
  }
}
