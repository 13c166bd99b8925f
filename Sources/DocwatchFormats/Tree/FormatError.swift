import DocwatchMerge

/// Why a keyed file cannot be read or written. It names the place, and never the value found there.
package struct FormatError: Error, CustomStringConvertible {
  /// The start of a sentence, to which the place is added.
  package let problem: String
  package private(set) var path: [PathStep]
  /// Both count from one, and the column counts Unicode scalars.
  package private(set) var position: (line: Int, column: Int)?
  /// Whether it is the key that is wrong, and not its value.
  private(set) var isAboutKey: Bool = false
  /// Whether the last key may be a value that a slip has made a key, and so is not shown.
  private var hidesLastKey: Bool = false
  /// A sentence that follows the place.
  private var advice: String?

  package init(_ problem: String, path: [PathStep] = []) {
    self.problem = problem
    self.path = path
  }

  package init(_ problem: String, path: [PathStep] = [], offset: Int, in text: [UInt8]) {
    self.init(problem, path: path)
    position = text.lineAndColumn(at: offset)
  }

  static func unknownKey(at path: [PathStep], nearest: String?, mayBeValue: Bool) -> FormatError {
    var error = FormatError("There is an unknown key", path: path)
    error.isAboutKey = true
    error.hidesLastKey = mayBeValue
    error.advice = nearest.map { "Did you mean '\($0)'?" }
    return error
  }

  static func tooDeep(_ limit: Int) -> String {
    "The nesting is deeper than the limit of \(limit) levels"
  }

  static func notEditable(at offset: Int, in text: [UInt8]) -> FormatError {
    FormatError(
      "This change cannot be made in place: edit by hand what is written",
      offset: offset, in: text)
  }

  /// The same error, with the place that its path leads to. `root` is the document's value, or what a
  /// migration has made of that.
  func located(in document: KeyedDocument, root: Node) -> FormatError {
    var error = self
    error.position = document.text.lineAndColumn(
      at: document.offset(of: path, in: root, atKey: isAboutKey))
    return error
  }

  /// The same error in a text that has one more line at its top.
  var oneLineDown: FormatError {
    var error = self
    error.position?.line += 1
    return error
  }

  /// The same error, as seen from the container one step up.
  func within(_ step: PathStep) -> FormatError {
    var error = self
    error.path.insert(step, at: 0)
    return error
  }

  package var description: String {
    let place = position.map { " at line \($0.line), column \($0.column)" } ?? ""
    return problem + place + (path.isEmpty ? "." : " (key path \(keyPath)).")
      + (advice.map { " " + $0 } ?? "")
  }

  private var keyPath: String {
    let shown: [PathStep] = path.dropLast(hidesLastKey ? 1 : 0).prefix(16).map { step in
      if case .key(let key) = step { .key(String(key.prefix(80))) } else { step }
    }
    return shown.text + (path.count > shown.count ? "…" : "")
  }
}

extension KeyedDocument {
  /// Where the last value on a path is written, or with `atKey` its key. What a migration has made
  /// is written nowhere, so the container round it stands for it.
  func offset(of path: [PathStep], in root: Node, atKey: Bool) -> Int {
    let nodes: [Node?] = root.entries(along: path).flatMap { key, value -> [Node?] in
      atKey ? [value, key] : [key, value]
    }
    let written = ([root] + nodes.compactMap { $0 }).last { $0.tree === self.root?.tree }
    return written?.range.lowerBound ?? 0
  }
}

extension [UInt8] {
  /// Both count from one, and the column counts Unicode scalars.
  func lineAndColumn(at offset: Int) -> (line: Int, column: Int) {
    let before = prefix(offset)
    let lineStart = startOfLine(holding: before.endIndex)
    return (
      before.count { $0 == .lineFeed } + 1, before[lineStart...].count { $0 & 0xC0 != 0x80 } + 1
    )
  }
}
