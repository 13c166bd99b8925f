import DocwatchMerge
import DocwatchSystem

extension Terminal {
  /// Writes a diff: for people on a terminal, and otherwise for `patch`.
  func write(_ diff: UnifiedDiff) {
    let mode: FileDiff.Mode = diff.byWords ? .words : isInteractive ? .lines : .patch
    write(bytes: diff.text(as: mode, on: isInteractive ? self : nil))
  }
}

/// How one file has changed.
struct UnifiedDiff {
  /// Nil stands for no file.
  let old: [UInt8]?
  let new: [UInt8]?
  let oldName: BytePath
  let newName: BytePath
  let byWords: Bool
  /// Whether others follow in the same patch. Each then has git's header, by which `patch` and `git apply` tell
  /// where one without hunks ends.
  var isOneOfMany: Bool = false
  /// Whether the file can be run, before and after.
  var isExecutable: (old: Bool, new: Bool) = (false, false)

  /// As a pipe gets it.
  var text: [UInt8] { text(as: byWords ? .words : .patch, on: nil) }

  fileprivate func text(as mode: FileDiff.Mode, on terminal: Terminal?) -> [UInt8] {
    func lines(_ header: [String]) -> [UInt8] {
      header.flatMap {
        (terminal?.usesColour == true ? StyledText(lines: $0).painted(.bold).raw : $0).utf8 + [10]
      }
    }
    let facts = isOneOfMany || mode == .patch ? lines(gitHeader) : []
    guard old != new else { return isOneOfMany && gitHeader.count > 1 ? facts : [] }
    let from = old == nil ? "/dev/null" : Self.quoted("a/", oldName)
    let to = new == nil ? "/dev/null" : Self.quoted("b/", newName)
    guard let spans = FileDiff.hunks(from: old ?? [], to: new ?? [], as: mode) else {
      return (isOneOfMany ? facts : []) + Array("Binary files \(from) and \(to) differ\n".utf8)
    }
    // The tab tells `patch` where a name with spaces ends.
    let names = [("---", from), ("+++", to)].map {
      "\($0) \($1)\($1.utf8.contains(32) ? "\t" : "")"
    }
    return facts + lines(names) + spans.flatMap { Self.text(of: $0, on: terminal) }
  }

  /// What hunks cannot say: that an empty file comes or goes, or that the name or the mode changes.
  private var gitHeader: [String] {
    let emptyBlob = "e69de29"
    let (from, to) = (old == nil ? newName : oldName, new == nil ? oldName : newName)
    let modes = [isExecutable.old, isExecutable.new].map { $0 ? "100755" : "100644" }
    var facts: [String] = []
    if old == nil, new == [] || isOneOfMany {
      facts = ["new file mode \(modes[1])"] + (new == [] ? ["index 0000000..\(emptyBlob)"] : [])
    } else if new == nil, old == [] || isOneOfMany {
      facts = ["deleted file mode \(modes[0])"] + (old == [] ? ["index \(emptyBlob)..0000000"] : [])
    } else {
      if modes[0] != modes[1] { facts = ["old mode \(modes[0])", "new mode \(modes[1])"] }
      if from != to {
        facts += ["rename from \(Self.quoted("", from))", "rename to \(Self.quoted("", to))"]
      }
    }
    guard isOneOfMany || !facts.isEmpty else { return [] }
    let names = [("a/", from), ("b/", to)].map { Self.quoted($0, $1, evenForSpaces: true) }
    return ["diff --git \(names[0]) \(names[1])"] + facts
  }

  /// The name in C's quotes if it would be misread without them, or is not safe to print.
  private static func quoted(_ prefix: String, _ name: BytePath, evenForSpaces: Bool = false)
    -> String
  {
    let hasBareSpace = evenForSpaces ? name.bytes.contains(32) : name.bytes.last == 32
    guard hasBareSpace || name.bytes.contains(34) || BytePath(name.description) != name else {
      return prefix + name.text
    }
    let escapes: [UInt8: String] = [9: "\\t", 10: "\\n", 13: "\\r", 34: "\\\"", 92: "\\\\"]
    let characters = name.bytes.map { byte in
      if let escape = escapes[byte] { return escape }
      if (32..<127).contains(byte) { return String(Unicode.Scalar(byte)) }
      return "\\\(byte >> 6)\(byte >> 3 & 7)\(byte & 7)"
    }
    return "\"\(prefix)\(characters.joined())\""
  }

  private static func text(of span: FileDiff.Span, on terminal: Terminal?) -> [UInt8] {
    let bytes = terminal == nil ? span.bytes : Terminal.escaping(span.bytes)
    guard let terminal, terminal.usesColour else {
      switch span.role {
      case .removedWords: return Array("[-".utf8) + bytes + "-]".utf8
      case .addedWords: return Array("{+".utf8) + bytes + "+}".utf8
      default: return bytes
      }
    }
    let colour: StyledText.Colour
    switch span.role {
    case .plain: return bytes
    case .position: colour = .cyan
    case .removedLine, .removedWords: colour = .red
    case .addedLine, .addedWords: colour = .green
    }
    let line = bytes.prefix { $0 != 10 }
    var text = StyledText(lines: String(decoding: line, as: UTF8.self)).painted(colour)
    // Blanks have no ink to colour.
    if line.allSatisfy({ $0 == 32 || $0 == 9 }) { text = text.painted(.inverse) }
    return Array(text.raw.utf8) + bytes[line.endIndex...]
  }
}
