import DocwatchEngine
import DocwatchSystem

extension Invocation {
  /// Prints a line of text, or with `--json` an object.
  func report(_ text: @autoclosure () -> StyledText, json fill: (inout JSONLine) -> Void) {
    if has(.json) {
      Terminal.output.write(JSONLine(fill))
    } else {
      Terminal.output.write("\(text())\n")
    }
  }

  /// The same for a command that has saved the file `name`, with what that save did. `text` is nil
  /// for one that says nothing when all goes well. `shown` spells a conflict copy's path. `result`
  /// is nil if no save was tried.
  func report(
    _ result: SaveResult?, of name: BytePath, shown: (BytePath) -> BytePath, _ text: StyledText?,
    json fill: (inout JSONLine) -> Void
  ) -> ExitStatus {
    let copies = (result?.copies ?? []).map(shown)
    if has(.json) {
      var line = JSONLine(fill)
      line.add("save", result?.name)
      if !copies.isEmpty { line.add("copies", paths: copies) }
      Terminal.output.write(line)
    } else if let text {
      Terminal.output.write("\(text)\n")
    }
    if result == .merged {
      Terminal.errors.report(
        "Another program wrote to \(name) at the same time. The two are merged.")
    }
    for copy in copies {
      Terminal.errors.report("Another edit of \(name) is kept as \(copy). See `docwatch resolve`.")
    }
    return copies.isEmpty ? .done : .found
  }
}

extension SaveResult {
  var name: String {
    switch self {
    case .unchanged: "unchanged"
    case .written: "written"
    case .merged: "merged"
    case .conflicted: "conflicted"
    }
  }
}
