import DocwatchEngine
import DocwatchHistory
import DocwatchService
import DocwatchSystem

/// What is known of a document beyond its file.
struct DocumentCondition {
  var openIn: [(app: RunningApp, document: RunningApp.Document)] = []
  var copies: [BytePath] = []
  var overwritten: [DocumentVersion] = []
  /// Whether an edit of an earlier run waits in the state folder.
  var isSetAside: Bool = false
  /// Whether this user may not read it.
  var isDenied: Bool = false

  private func isReported(_ status: DocumentStatus) -> Bool {
    openIn.contains { $0.document.status == "\(status)" }
  }

  /// The worst that applies.
  var state: String {
    if isReported(.unreadable) || isDenied { return "unreadable" }
    if isReported(.saveFailed) || isSetAside { return "unsaved" }
    if !copies.isEmpty { return "conflicted" }
    if isReported(.dirty) { return "unsaved" }
    if !overwritten.isEmpty { return "overwritten" }
    return isReported(.missing) ? "missing" : "saved"
  }

  var error: String? { openIn.compactMap(\.document.error).first }

  /// What follows the document's name, such as `  unsaved  open in Notes (4711)`.
  var remarks: String {
    let apps = openIn.map { "\(BytePath($0.app.name)) (\($0.app.process))" }.joined(separator: ", ")
    return (state == "saved" ? "" : "  " + Terminal.output.paint(state, .red))
      + (apps.isEmpty ? "" : "  " + Terminal.output.paint("open in " + apps, .blue))
  }

  func add(to line: inout JSONLine) {
    line.add("state", state)
    line.add("error", error)
    let apps = openIn.map { holder in
      JSONLine { line in
        line.add("app", holder.app.name)
        line.add("pid", holder.app.process)
      }
    }
    line.add("open", apps)
  }
}
