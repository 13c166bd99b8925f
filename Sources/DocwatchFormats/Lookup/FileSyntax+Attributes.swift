import DocwatchMerge
import DocwatchSystem
import DocwatchWatcher

extension FileSyntax {
  package static let attributesFileName: BytePath = ".docwatchattributes"

  /// The one lookup: the last rule in `.docwatchattributes` that names the file, or else its name.
  ///
  /// - Parameters:
  ///   - path: An absolute path.
  ///   - container: The folder at whose top the rules are. Without one, it is the nearest folder
  ///     above the file that has any.
  package init(of path: BytePath, in container: BytePath?) {
    let root =
      container.flatMap { path.isWithin($0) ? $0 : nil } ?? Self.folderWithRules(above: path)
    let rules = root.flatMap {
      try? IgnoreFiles.content(at: $0.appending(Self.attributesFileName))
    }
    self.init(of: root.flatMap(path.relative) ?? path, rules: [UInt8](rules ?? .init()))
  }

  /// `path` is relative to the folder of the rules. They can come from another device, so one that
  /// names anything but a syntax is passed over.
  package init(of path: BytePath, rules: [UInt8]) {
    let text = (try? TextEncoding(of: rules).decode(rules)) ?? rules
    for line in text[...].lines.reversed().map(\.trimmed)
    where line.first != "#" && line.first != "!" {
      // A pattern with blanks is in quotes.
      let close = line.first == "\"" ? line.dropFirst().firstIndex { $0 == "\"" } : nil
      let pattern = close.map { line[..<$0].dropFirst() } ?? line.prefix { !$0.isWhitespace }
      let words = line[(close.map { $0 + 1 } ?? pattern.endIndex)...].split(
        whereSeparator: \.isWhitespace)
      guard
        let syntax = words.reversed().lazy.compactMap({
          Self(attribute: String(decoding: $0, as: UTF8.self), of: path)
        }).first,
        PathPattern(pattern)?.matches(path, isFolder: false) == true
      else { continue }
      self = syntax
      return
    }
    self.init(fileName: path.text)
  }

  private init?(attribute: String, of path: BytePath) {
    switch attribute {
    case "binary", "-merge": self.init(.binary)
    case "merge": self.init(.text)
    case "!merge": self.init(fileName: path.text)
    case _ where attribute.hasPrefix("merge="): self.init(named: String(attribute.dropFirst(6)))
    default: return nil
    }
  }

  /// Anyone can put rules in a folder such as `/tmp`, so those count for nothing.
  private static func folderWithRules(above path: BytePath) -> BytePath? {
    sequence(first: path.parent) { $0.parent == $0 ? nil : $0.parent }.first { folder in
      (try? FileStatus(of: folder.appending(attributesFileName))) != nil
        && (try? FileStatus(of: folder, followLinks: true)).map { $0.permissions & 0o002 == 0 }
          == true
    }
  }
}
