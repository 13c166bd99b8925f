import DocwatchMerge

/// A notation for keys and values. All of them share one tree, one editor, one merge and one bridge
/// to Codable, so each says only how it is read and how its scalars and keys are written.
package protocol KeyedSyntax: Sendable {
  /// As a message names it.
  var name: String { get }

  /// Reads UTF-8 without a byte-order mark, with line feeds for line ends. Callers use `read`.
  func parse(_ text: [UInt8]) throws(FormatError) -> KeyedDocument

  /// A scalar as it is written between brackets, or after a key. It follows the style of the value
  /// that it replaces.
  func text(ofScalar scalar: Node, replacing old: Node?) throws(FormatError) -> [UInt8]
  func text(ofKey key: Node) throws(FormatError) -> [UInt8]

  /// How new containers in brackets are laid out where nothing shows another way.
  var bracketStyle: BracketStyle { get }
  /// The end of the comment that starts at `start`, before any line end; nil if there is none.
  func endOfComment(at start: Int, in text: [UInt8]) -> Int?

  /// For a syntax whose values are all strings, how many objects they lie in at most.
  var stringDepth: Int? { get }
  var typing: Typing { get }
  var hasNull: Bool { get }
  /// Whether it has dates and infinity, and tells `1.0` from `1`.
  var hasLiterals: Bool { get }

  /// What the syntax makes of a string that a person has typed for `old`, as TOML makes a date.
  func value(typed string: Node, replacing old: Node?) -> Node
}

extension KeyedSyntax {
  package var bracketStyle: BracketStyle { BracketStyle() }
  package var stringDepth: Int? { nil }
  package var typing: Typing { stringDepth == nil ? .strict : .untyped }
  package var hasNull: Bool { true }
  package var hasLiterals: Bool { false }
  package func value(typed string: Node, replacing old: Node?) -> Node { string }

  package func endOfComment(at start: Int, in text: [UInt8]) -> Int? {
    text[start] == "#" ? text.endOfLine(from: start) : nil
  }

  package func read(_ text: [UInt8]) throws(FormatError) -> KeyedDocument {
    guard text.count <= KeyedDocument.sizeLimit else {
      throw FormatError("The text is larger than the limit of 256 MiB for \(name)")
    }
    return try parse(text)
  }
}

/// A text, and the value in it.
package struct KeyedDocument: Sendable {
  /// How deeply containers may nest unless the caller says otherwise.
  package static let defaultDepth: Int = 512
  /// The deepest nesting that can be allowed. Values are walked recursively, on a finite stack.
  static let greatestDepth: Int = 1024
  fileprivate static let sizeLimit: Int = 256 << 20

  let syntax: any KeyedSyntax
  package let text: [UInt8]
  /// The value as it is written, with aliases as such. Nil if there are only blanks and comments.
  package internal(set) var root: Node?
  /// The value with each alias replaced by what it stands for.
  package var resolved: Node?
  /// What says something, but is no part of the value: comments, anchors, tags, overridden members.
  var notes: [Range<Int>]
  /// How often the text takes a liberty that a strict reader refuses, such as a key twice.
  var liberties: Int = 0
  /// Nil if all containers are in brackets.
  var layout: (any LineLayout)?

  var hasAliases: Bool { root?.slot != resolved?.slot }

  init(_ syntax: any KeyedSyntax, tree: Tree, root: Slot?, notes: [Range<Int>]) {
    self.syntax = syntax
    self.notes = notes
    text = tree.storage.text
    self.root = root.map { Node(tree: tree, slot: $0) }
    resolved = self.root
  }
}
