import DocwatchMerge

/// Why a keyed file cannot be read or written. It names the place, and never the value found there.
package struct FormatError: Error, CustomStringConvertible {
  package enum Step: Sendable {
    case key(String)
    case index(Int)
  }

  /// The start of a sentence, to which the place is added.
  package let problem: String
  package private(set) var path: [Step]
  /// Both count from one, and the column counts Unicode scalars.
  package private(set) var position: (line: Int, column: Int)?

  package init(_ problem: String, path: [Step] = []) {
    self.problem = problem
    self.path = path
  }

  package init(_ problem: String, path: [Step] = [], offset: Int, in text: [UInt8]) {
    self.init(problem, path: path)
    let before = text.prefix(offset)
    let lineStart = text.startOfLine(holding: before.endIndex)
    position = (
      before.count { $0 == .lineFeed } + 1, before[lineStart...].count { $0 & 0xC0 != 0x80 } + 1
    )
  }

  static func tooDeep(_ limit: Int) -> String {
    "The nesting is deeper than the limit of \(limit) levels"
  }

  static func notEditable(at offset: Int, in text: [UInt8]) -> FormatError {
    FormatError(
      "This change cannot be made in place: edit by hand what is written",
      offset: offset, in: text)
  }

  /// The same error in a text that has one more line at its top.
  var oneLineDown: FormatError {
    var error = self
    error.position?.line += 1
    return error
  }

  /// The same error, as seen from the container one step up.
  func within(_ step: Step) -> FormatError {
    var error = self
    error.path.insert(step, at: 0)
    return error
  }

  package var description: String {
    let place = position.map { " at line \($0.line), column \($0.column)" } ?? ""
    return problem + place + (path.isEmpty ? "." : " (key path \(keyPath)).")
  }

  private var keyPath: String {
    let shown = 16
    var text = ""
    for step in path.prefix(shown) {
      switch step {
      case .key(let key): text += (text.isEmpty ? "" : ".") + key.prefix(80)
      case .index(let index): text += "[\(index)]"
      }
    }
    return path.count > shown ? text + "…" : text
  }
}
