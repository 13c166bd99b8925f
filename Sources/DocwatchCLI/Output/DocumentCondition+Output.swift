import DocwatchSystem
import DocwatchWorkspace

extension DocumentCondition {
  /// What follows the document's name, such as `  unsaved  open in Notes (4711)`.
  var remarks: StyledText {
    let apps = openIn.map { "\(BytePath($0.app.name)) (\($0.app.process))" }.joined(separator: ", ")
    let remarks: [StyledText?] = [
      state == .saved ? nil : Terminal.output.paint(state.rawValue, .red),
      apps.isEmpty ? nil : Terminal.output.paint("open in " + apps, .blue),
    ]
    return StyledText(remarks.compactMap { $0.map { "  \($0)" } })
  }

  func add(to line: inout JSONLine) {
    line.add("state", state.rawValue)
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
