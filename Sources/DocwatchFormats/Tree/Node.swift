import DocwatchMerge

/// Values that belong together, and never change.
final class Tree: Sendable {
  let storage: TreeStorage
  /// The name of the syntax that they were read from, if any.
  let syntax: String?
  let typing: Typing
  /// The keys that can tell an element from all others, the best first; nil for `id` alone.
  let identityKeys: [Members.Key]?
  /// The children of a container that was put together from other trees' values.
  let borrowed: [Node]

  init(
    _ storage: TreeStorage, syntax: String? = nil, typing: Typing = .strict,
    identityKeys: [Members.Key]? = nil, borrowed: [Node] = []
  ) {
    self.storage = storage
    self.syntax = syntax
    self.typing = typing
    self.identityKeys = identityKeys ?? borrowed.first?.tree.identityKeys
    self.borrowed = borrowed
  }
}

/// A value of any keyed format, with its place in the text that it was read from.
package struct Node: Sendable {
  package enum Kind: UInt8, Sendable {
    case null, bool, number, string, array, object
    /// What JSON lacks: a date, a time, infinity or NaN.
    case literal
    /// A YAML alias, by its name.
    case alias
  }

  /// How a value is written, or what its Swift type tells of it.
  enum Form: UInt8 {
    /// An ordinary scalar, or a container in brackets.
    case plain
    /// A scalar whose spelling matters too: `1.10` in YAML may be a version, and is not `1.1`.
    /// Also a null that must be written, since it stands against a default.
    case exact
    /// A string that is written on several lines, and so merges as text.
    case multiline
    /// A container with lines of its own for each entry.
    case block
    /// TOML's `[table]` and `[[array]]`; a table that only `a.b = 1` makes; one that only `[a.b]` does.
    case section, dotted, implied
    /// The documents of a YAML file.
    case stream
    /// A struct, whose missing keys can be filled in from a default.
    case record
    /// An enum, whose keys tell the case.
    case choice
    /// Arrays in no order: a set, and a dictionary as keys and values in turn.
    case set, pairs
  }

  /// Respells a key of a set or of pairs, as a file has it, the way that the encoder would write it.
  typealias KeyReader = @Sendable (Node) -> Node?

  static let null: Node = Node(.null, [])

  let tree: Tree
  let slot: Slot

  package var kind: Kind { slot.kind }
  var form: Form { slot.hasDetail ? tree.storage.details[slot.number].form : .plain }
  var isContainer: Bool { kind == .array || kind == .object }
  var digest: UInt64 { tree.storage.digest(of: slot) }

  /// Where the value is in the text that it was read from.
  package var range: Range<Int> { tree.storage.range(of: slot) }

  /// A scalar's value. Strings are UTF-8, because `String` would equate different spellings of a
  /// character. Numbers follow JSON's grammar.
  package var bytes: ArraySlice<UInt8> { isContainer ? [] : tree.storage.bytes(of: slot) }

  var text: String { String(decoding: bytes, as: UTF8.self) }

  package var elements: Children? { kind == .array ? children : nil }
  package var members: Members? { kind == .object ? Members(of: self) : nil }

  /// A container's elements, or its keys and values in turn.
  var children: Children {
    Children(
      tree: tree, slots: isContainer && tree.borrowed.isEmpty ? tree.storage.children(of: slot) : []
    )
  }

  /// How many elements or members a container has, as written.
  var entryCount: Int {
    isContainer ? Int(tree.storage.details[slot.number].count) / (kind == .object ? 2 : 1) : 0
  }

  /// One of a container's entries, as written.
  func entry(at position: Int) -> (key: Node?, value: Node) {
    let children = children
    return kind == .array
      ? (nil, children[position]) : (children[2 * position], children[2 * position + 1])
  }

  /// A container of the same kind and form with other contents.
  func withChildren(_ children: [Node]) -> Node {
    Node(kind, children: children, form: form, keyReader: unordered?.key)
  }

  /// The scalar as it is written, if it was read from this syntax.
  func spelling(in syntax: some KeyedSyntax) -> ArraySlice<UInt8>? {
    tree.syntax == syntax.name ? tree.storage.text[range] : nil
  }

  /// For a set or pairs: how many elements make an entry, and how its key is read.
  var unordered: (width: Int, key: KeyReader)? {
    guard form == .set || form == .pairs else { return nil }
    let reader = tree.storage.keyReaders[Int(tree.storage.details[slot.number].keyReader)]
    return (form == .set ? 1 : 2, reader)
  }

  /// The entries of a set or of pairs. An element of a set is both key and value.
  func entries(of width: Int) -> [(key: Node, value: Node)] {
    guard let elements else { return [] }
    return stride(from: width - 1, to: elements.count, by: width).map {
      (elements[$0 + 1 - width], elements[$0])
    }
  }
}

extension Node {
  init(_ kind: Kind, _ value: some Collection<UInt8>) {
    var storage = TreeStorage()
    slot = storage.scalar(kind, value)
    tree = Tree(storage)
  }

  init(elements: [Node], form: Form = .plain) {
    self.init(.array, children: elements, form: form)
  }

  init(members: [(key: Node, value: Node)], form: Form = .plain) {
    self.init(.object, children: members.flatMap { [$0.key, $0.value] }, form: form)
  }

  init(_ kind: Kind, children: [Node], form: Form = .plain, keyReader: KeyReader? = nil) {
    var storage = TreeStorage()
    slot = storage.container(kind, of: children, form: form, keyReader: keyReader)
    tree = Tree(storage, borrowed: children)
  }
}

/// What a container holds.
package struct Children: RandomAccessCollection {
  let tree: Tree
  let slots: ArraySlice<Slot>

  package var startIndex: Int { 0 }
  package var endIndex: Int { slots.count + tree.borrowed.count }

  package subscript(index: Int) -> Node {
    slots.isEmpty ? tree.borrowed[index] : Node(tree: tree, slot: slots[slots.startIndex + index])
  }
}
