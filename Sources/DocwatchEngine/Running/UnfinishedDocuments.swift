import DocwatchSystem

/// Keeps alive the documents that have an unsaved edit or follow a displaced file.
package final class UnfinishedDocuments: Sendable {
  /// Those of real files, which are finished when the process ends.
  package static let process: UnfinishedDocuments = {
    ProcessEnd.onExit { UnfinishedDocuments.process.reachBlocking(.finished) }
    return UnfinishedDocuments()
  }()

  /// Keeps a hung disk, or an exit from inside an edit, from stopping the process for ever.
  private static let longestBlock: Duration = .seconds(60)

  private let documents: Guarded<[ObjectIdentifier: any OpenDocument]> = Guarded([:])

  package init() {}

  /// Takes no lock for a document that is held already, so that edits do not meet here.
  func add(_ document: any OpenDocument) {
    if document.isHeld { return }
    documents.withLock { documents in
      documents[ObjectIdentifier(document)] = document
      document.isHeld = true
    }
  }

  /// `isFinished` is asked under the lock and with `isHeld` cleared. So either it sees an edit, or
  /// that edit's `add` comes after the removal.
  func remove(_ document: any OpenDocument, if isFinished: () -> Bool) {
    _ = documents.withLock { documents -> (any OpenDocument)? in
      guard document.isHeld else { return nil }
      document.isHeld = false
      if isFinished() { return documents.removeValue(forKey: ObjectIdentifier(document)) }
      document.isHeld = true
      return nil
    }
  }

  /// Returns the first failure.
  @discardableResult
  package func reachBlocking(_ goal: Goal) -> DocwatchError? {
    let all = documents.withLock { Array($0.values) }
    guard !all.isEmpty, let loop = try? EventLoop.shared() else { return nil }
    var alarm: Alarm?
    defer { alarm.map(loop.cancel) }
    return blocking { done in
      alarm = loop.schedule(at: loop.now + Self.longestBlock) {
        done(DocwatchError(.busy, cannot: "save", "every document", "it takes too long"))
      }
      all.reach(goal, then: done)
    }
  }
}
