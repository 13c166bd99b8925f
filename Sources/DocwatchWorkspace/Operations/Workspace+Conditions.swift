import DocwatchEngine
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem

/// What is known of a document beyond its file.
package struct DocumentCondition {
  package enum State: String {
    case unreadable, unsaved, conflicted, overwritten, missing, saved
  }

  package var openIn: [(app: RunningApp, document: RunningApp.Document)] = []
  package var copies: [BytePath] = []
  package var overwritten: [DocumentVersion] = []
  /// Whether an edit of an earlier run waits in the state folder.
  package var isSetAside: Bool = false
  /// Whether this user may not read it.
  package var isDenied: Bool = false

  package init() {}

  /// The worst that applies.
  package var state: State {
    if isReported(.unreadable) || isDenied { return .unreadable }
    if isReported(.saveFailed) || isSetAside { return .unsaved }
    if !copies.isEmpty { return .conflicted }
    if isReported(.dirty) { return .unsaved }
    if !overwritten.isEmpty { return .overwritten }
    return isReported(.missing) ? .missing : .saved
  }

  package var error: String? { openIn.compactMap(\.document.error).first }

  private func isReported(_ status: DocumentStatus) -> Bool {
    openIn.contains { $0.document.status == "\(status)" }
  }
}

extension Workspace {
  /// The documents of which there is something to say, by path. After `askApps()`. `files` are as
  /// for `conflicts(files:)`.
  package func conditions(files: [BytePath]? = nil) throws -> [BytePath: DocumentCondition] {
    var conditions: [BytePath: DocumentCondition] = [:]
    for app in apps {
      for document in app.documents {
        conditions[document.path, default: DocumentCondition()].openIn.append((app, document))
      }
    }
    for conflict in try conflicts(files: files) {
      conditions[conflict.document, default: DocumentCondition()].copies.append(conflict.copy)
    }
    for (version, file) in store.exists ? try overwritten(in: folder) : [] {
      conditions[file, default: DocumentCondition()].overwritten.append(version)
    }
    for path in FileStorage.documentsWithUnsavedEdits(in: record.stateFolder) {
      conditions[path, default: DocumentCondition()].isSetAside = true
    }
    return conditions.filter { $0.key.isWithin(folder) }
  }
}
