import DocwatchFormats
import DocwatchMerge
import DocwatchYAML
import Testing

/// A rule, then base, mine, theirs and the result.
typealias Example = (rule: String, texts: [String])

extension [UInt8] {
  var text: String { String(decoding: self, as: UTF8.self) }
}

/// Reads JSON written with single quotes for double ones.
func json(_ text: String) throws -> Node {
  try #require(try JSONSyntax().read(Array(text.replacing("'", with: "\"").utf8)).root)
}

/// The syntax of a file with this name, as the programs have it.
func syntax(of name: String) -> FileSyntax {
  LibYAML.use()
  return FileSyntax(fileName: name)
}

func mergeFiles(_ files: [[UInt8]], as syntax: FileSyntax) -> (bytes: [UInt8], conflicts: Int) {
  var options = MergeOptions()
  options.markers = ConflictMarkers(mine: "ours", theirs: "theirs")
  let merged = syntax.merge(files, options: options)
  return (merged.bytes, merged.conflicts)
}

func mergeFiles(_ texts: [String], as syntax: FileSyntax) -> (text: String, conflicts: Int) {
  let merged = mergeFiles(texts.map { Array($0.utf8) }, as: syntax)
  return (merged.bytes.text, merged.conflicts)
}

/// The whole value of a file, as JSON with single quotes for double ones.
func value(of text: String, named name: String) throws -> String {
  let value = try KeyedFile(Array(text.utf8), syntax: syntax(of: name)).value(at: nil)
  return (value?.compactJSON.text ?? "null").replacing("\"", with: "'")
}

/// The file after `set`, or with no value after `unset`.
func edit(_ text: String, named name: String, _ key: String, _ value: String?) throws -> String {
  let (file, path) = (try KeyedFile(Array(text.utf8), syntax: syntax(of: name)), try ValuePath(key))
  guard let value else { return try #require(try file.removing(path)).bytes.text }
  return try file.setting(path, to: Array(value.utf8), asString: false).bytes.text
}
