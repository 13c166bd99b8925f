import DocwatchHistory
import DocwatchMerge
import DocwatchSystem

/// A line of a file, and the version that brought it.
package struct BlamedLine {
  package let text: [UInt8]
  package let version: DocumentVersion
}

extension Workspace {
  /// The lines of one version of a file; without a name, of its newest. What history has dropped is put down
  /// to the next version that it still has.
  package func blame(_ file: BytePath, at name: VersionName?) throws -> [BlamedLine] {
    let log = try log(ofFile: file)
    let shown = try log.existingVersion(name)
    guard let text = FileDiff.text(of: [UInt8](try content(of: shown))) else {
      throw DocwatchError(.undecodable, cannot: "blame", log.name, "it is not text")
    }
    var lines: [[UInt8]] = []
    text.forEachLine(in: text.indices) { lines.append(Array(text[$0])) }

    var authors = [Int](repeating: shown.number, count: lines.count)
    // For each line of the version that was looked at last, the line of `text` that it became, if any.
    var (later, became) = (text, lines.indices.map(Optional.some))
    try forEachText(in: Lineage(of: shown.bytePath, from: shown.timestamp, includesReplaced: false))
    { step, earlier in
      // A file that was deleted and restored has its lines from before.
      guard let earlier else { return !step.exists }
      var (carried, position): ([Int?], Int) = ([], 0)
      for change in earlier.changedLines(to: later) {
        carried +=
          became[position..<change.new.lowerBound] + repeatElement(nil, count: change.old.count)
        position = change.new.upperBound
      }
      (later, became) = (earlier, carried + became[position...])
      for case let line? in became { authors[line] = step.number }
      return became.contains { $0 != nil }
    }
    let versions = Dictionary(uniqueKeysWithValues: log.versions.map { ($0.number, $0) })
    return zip(lines, authors).map { BlamedLine(text: $0, version: versions[$1] ?? shown) }
  }
}
