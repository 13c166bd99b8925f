import DocwatchHistory
import DocwatchMerge
import DocwatchSystem

/// A line that a file has had at some time.
package struct FoundLine {
  /// The file's name today, or its last.
  package let path: BytePath
  package let text: [UInt8]
  /// The last version that has it, and where it is there, from 1.
  package let version: Int
  package let line: Int
  /// When it was first there.
  package fileprivate(set) var came: Timestamp
  /// When it was last taken out; nil if the file has it now.
  package let went: Timestamp?
}

extension Workspace {
  /// Gets a text and the range of one line in it.
  package typealias LineTest = (_ text: [UInt8], _ line: Range<Int>) throws -> Bool

  /// Searches every version of a file, or of all files in a folder. `report` gets the lines of one file at a
  /// time, each once, and is not called during a transaction: it may wait for a reader as long as it likes.
  package func search(
    in path: BytePath, for matches: LineTest, report: ([FoundLine]) throws -> Void
  ) throws {
    guard try isFolder(path) else {
      let newest = try log(ofFile: path).versions[0]
      // By an old name, the file is searched under the one that it has now.
      let file = try store.read { try $0.currentPath(of: newest) }
      return try report(lines(of: file, matching: matches))
    }
    let folder = historyPath(of: path)
    var next = folder.isEmpty ? folder : BytePath(folder.bytes + "/".utf8)
    while true {
      let page = try store.read { try $0.paths(from: next, limit: 256) }.prefix {
        $0.isWithin(folder)
      }
      guard let last = page.last else { return }
      for file in page {
        let found = try lines(of: file, matching: matches)
        if !found.isEmpty { try report(found) }
      }
      next = BytePath(last.bytes + [0])
    }
  }

  private func lines(of file: BytePath, matching matches: LineTest) throws
    -> [FoundLine]
  {
    var search = FileSearch(path: file)
    try forEachText(in: Lineage(of: file, includesReplaced: true)) { step, text in
      try search.goBack(to: step, holding: text, matches)
      return true
    }
    return search.finish()
  }

  /// Visits versions, the newest first, for as long as `visit` returns true. Where there was no file, or no
  /// text, it gets nil. Versions whose content is damaged or was not kept are passed over.
  func forEachText(in lineage: Lineage, _ visit: (Lineage.Step, _ text: [UInt8]?) throws -> Bool)
    throws
  {
    var (lineage, goesOn) = (lineage, true)
    var damaged: [Int] = []
    while goesOn, !lineage.isAtEnd {
      try store.read { transaction in
        var reader = TextReader(transaction)
        for step in try lineage.nextPage(in: transaction) where goesOn {
          switch try step.content.map({ try reader.read($0) }) {
          case .text(let text): goesOn = try visit(step, text)
          case .damaged: damaged.append(step.number)
          case nil where step.exists: break
          case .binary, nil: goesOn = try visit(step, nil)
          }
        }
      }
    }
    for number in damaged {
      store.warn(
        DocwatchError(.damaged, about: folder, "Version \(number) is damaged, and was left out."))
    }
  }
}

/// Follows the matching lines of one file back in time. It looks only at the stretch in which each version
/// differs from the next, and counts how often each line is there.
private struct FileSearch {
  let path: BytePath
  private var found: [[UInt8]: (line: FoundLine, count: Int)] = [:]
  /// The version that was looked at last.
  private var later: (time: Timestamp, text: [UInt8]) = (.distantFuture, [])

  init(path: BytePath) {
    self.path = path
  }

  mutating func goBack(to step: Lineage.Step, holding text: [UInt8]?, _ matches: Workspace.LineTest)
    throws
  {
    let (text, laterText) = (text ?? [], later.text)
    let stretch = laterText.changedStretch(to: text)
    if !found.isEmpty {
      try laterText.forEachLine(in: stretch.old) { line in
        guard try matches(laterText, line), let index = found.index(forKey: Array(laterText[line]))
        else { return }
        found.values[index].count -= 1
        found.values[index].line.came = min(found.values[index].line.came, later.time)
      }
    }
    var counted = (offset: 0, lines: 0)
    try text.forEachLine(in: stretch.new) { line in
      guard try matches(text, line) else { return }
      let key = Array(text[line])
      if let index = found.index(forKey: key) {
        found.values[index].count += 1
        return
      }
      text.forEachLine(in: counted.offset..<line.lowerBound) { _ in counted.lines += 1 }
      counted.offset = line.lowerBound
      found[key] = (
        FoundLine(
          path: path, text: key, version: step.number, line: counted.lines + 1, came: step.time,
          went: step.until),
        1
      )
    }
    later = (step.time, text)
  }

  /// Those that the file has now come first, then those that it lost last.
  func finish() -> [FoundLine] {
    let lines = found.values.map { entry in
      var line = entry.line
      if entry.count > 0 { line.came = min(line.came, later.time) }
      return line
    }
    return lines.sorted {
      ($1.went ?? .distantFuture, $0.line) < ($0.went ?? .distantFuture, $1.line)
    }
  }
}
