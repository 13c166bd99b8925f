import DocwatchMerge
import DocwatchSystem

/// The kind of a file, which says how two edits of it are merged.
public struct FileSyntax: Hashable, Sendable {
  package enum Kind: String, CaseIterable, Sendable {
    case json, toml, yaml, ini, env, markdown, lines, csv, text, binary, newest, never
  }

  private static let extensions: [String: Kind] = [
    "json": .json, "jsonc": .json, "toml": .toml, "yaml": .yaml, "yml": .yaml, "ini": .ini,
    "cfg": .ini, "env": .env, "md": .markdown, "markdown": .markdown, "jsonl": .lines,
    "ndjson": .lines, "csv": .csv, "tsv": .csv,
  ]

  package let kind: Kind
  /// Whether only its name says so. Content that is JSON then counts for more.
  let isGuess: Bool

  /// The syntax that a file's name calls for.
  public init(fileName: String) {
    let name = BytePath(fileName).name.text.lowercased()
    let known = name.lastIndex(of: ".").flatMap { Self.extensions[String(name[$0...].dropFirst())] }
    kind = known ?? (name.hasPrefix(".env.") ? .env : .text)
    isGuess = ![.json, .lines, .csv].contains(kind)
  }

  /// The syntax with a name that `docwatch merge --format` takes, such as `toml`.
  public init?(named name: String) {
    guard let kind = Kind(rawValue: name) else { return nil }
    self.init(kind)
  }

  package init(_ kind: Kind) {
    self.kind = kind
    isGuess = false
  }

  /// The name that `docwatch merge --format` has for it.
  public var name: String { kind.rawValue }

  /// Whether two edits are never combined.
  package var isWhole: Bool { [.binary, .newest, .never].contains(kind) }

  /// For a merge after which the older side would not be in history, or that cannot tell which it is.
  package var keepingBoth: FileSyntax { kind == .newest ? FileSyntax(.never) : self }

  /// Nil for a kind without keys, and for Markdown, of which only a part has them.
  var keyed: (any KeyedSyntax)? {
    switch kind {
    case .json: JSONSyntax()
    case .toml: TOMLSyntax()
    case .yaml: YAMLSyntax()
    case .ini: INISyntax()
    case .env: DotenvSyntax()
    default: nil
    }
  }

  /// The text as JSON, if that is what it is whatever its name says: an object or, in a file of no
  /// known kind, an array. Nil too for a file with no value.
  func json(_ text: [UInt8]) -> KeyedDocument? {
    guard isGuess, let first = text.first(where: { !$0.isWhitespace }),
      first.isAny(of: kind == .text ? "{[/" : "{/"), let document = try? JSONSyntax().read(text),
      document.root?.isContainer == true
    else { return nil }
    return document
  }
}
