import DocwatchMerge
import DocwatchSystem

/// The diff as a pipe gets it. Nil content stands for no file.
func unifiedDiff(
  old: [UInt8]?, new: [UInt8]?, oldName: BytePath, newName: BytePath, byWords: Bool
) -> [UInt8] {
  UnifiedDiff(old: old, new: new, oldName: oldName, newName: newName)
    .text(as: byWords ? .words : .patch, on: nil)
}

extension Terminal {
  /// Writes a diff: for people on a terminal, and otherwise for `patch`. Nil stands for no file.
  func writeDiff(
    old: [UInt8]?, new: [UInt8]?, oldName: BytePath, newName: BytePath, byWords: Bool
  ) {
    let diff = UnifiedDiff(old: old, new: new, oldName: oldName, newName: newName)
    let mode: FileDiff.Mode = byWords ? .words : isInteractive ? .lines : .patch
    write(bytes: diff.text(as: mode, on: isInteractive ? self : nil))
  }
}

private struct UnifiedDiff {
  let old: [UInt8]?
  let new: [UInt8]?
  let oldName: BytePath
  let newName: BytePath

  func text(as mode: FileDiff.Mode, on terminal: Terminal?) -> [UInt8] {
    guard old != new else { return [] }
    let from = old == nil ? "/dev/null" : Self.quoted("a/", oldName)
    let to = new == nil ? "/dev/null" : Self.quoted("b/", newName)
    guard let spans = FileDiff.hunks(from: old ?? [], to: new ?? [], as: mode) else {
      return Array("Binary files \(from) and \(to) differ\n".utf8)
    }
    // The tab tells `patch` where a name with spaces ends.
    let names = [("---", from), ("+++", to)].map {
      "\($0) \($1)\($1.utf8.contains(32) ? "\t" : "")"
    }
    let header = ((mode == .patch ? gitHeader : []) + names).map {
      (terminal?.usesColour == true ? StyledText(lines: $0).painted(.bold).raw : $0) + "\n"
    }
    return header.joined().utf8 + spans.flatMap { Self.text(of: $0, on: terminal) }
  }

  /// What hunks cannot say: that an empty file comes or goes, or that the name changes.
  private var gitHeader: [String] {
    let emptyBlob = "e69de29"
    let (from, to) = (old == nil ? newName : oldName, new == nil ? oldName : newName)
    let facts: [String]
    if old == nil, new == [] {
      facts = ["new file mode 100644", "index 0000000..\(emptyBlob)"]
    } else if old == [], new == nil {
      facts = ["deleted file mode 100644", "index \(emptyBlob)..0000000"]
    } else if from != to {
      facts = ["rename from \(Self.quoted("", from))", "rename to \(Self.quoted("", to))"]
    } else {
      return []
    }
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
