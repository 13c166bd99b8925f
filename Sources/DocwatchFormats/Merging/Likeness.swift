import DocwatchMerge

/// Tells an edit of an element without an id from another element in its place.
///
/// | Old                             | New                            | Is            |
/// |---------------------------------|--------------------------------|---------------|
/// | `name: Ada, admin: false`       | `name: Ada, admin: true`       | An edit       |
/// | `name: Ada, email: ada@a.org`   | `name: Lady, email: ada@a.org` | An edit       |
/// | `title: Buy milk`               | `title: Buy oat milk`          | An edit       |
/// | `x: 1, y: 2`                    | `x: 5, y: 2`                   | An edit       |
/// | `name: Ada, role: user`         | `name: Bob, role: user`        | A replacement |
final class Likeness {
  /// What a key says of its value.
  private enum Role {
    /// It says which one the element is.
    case name
    /// It is the element's own even if it is one word, but it is often reworded.
    case title
    case other
  }

  /// A scalar in an element.
  private struct Leaf: Hashable {
    /// The digest of the keys that lead to it.
    let path: UInt64
    let value: Node
    let role: Role

    var isName: Bool { role == .name }
    var mark: UInt64 { mix(path, value.digest) }
    var isText: Bool { value.kind == .string && !value.bytes.isEmpty }
  }

  private static let roles: [ArraySlice<UInt8>: Role] = {
    let names = [
      "id", "_id", "uid", "uuid", "guid", "key", "name", "username", "user", "login", "email",
      "slug",
    ]
    let titles = ["title", "label", "text", "summary", "subject", "url", "path", "host"]
    return Dictionary(
      uniqueKeysWithValues: names.map { (ArraySlice($0.utf8), .name) }
        + titles.map { (ArraySlice($0.utf8), .title) })
  }()
  /// Scalars that lie deeper say little of the element, and would be looked at again on each level.
  private static let depth: Int = 6

  private let siblings: Children?
  /// How many of the siblings have each text.
  private lazy var counts: [UInt64: Int] = (siblings.map(Array.init) ?? []).reduce(into: [:]) {
    counts, sibling in
    for mark in Set(Self.leaves(of: sibling).filter(\.isText).map(\.mark)) {
      counts[mark, default: 0] += 1
    }
  }

  /// A text that others among the old `siblings` have too tells nothing.
  init(among siblings: Children?) {
    self.siblings = siblings
  }

  /// The value of an object's first key that names it.
  static func name(of node: Node) -> Node? {
    node.members?.first { $0.value.kind == .string && roles[$0.key.bytes] == .name }?.value
  }

  /// Whether two elements with one id are one thing. A short id, such as 1, may well be given twice.
  static func isOneThing(_ first: Node, _ second: Node, withID id: Node) -> Bool {
    if id.bytes.count >= 8 || first == second { return true }
    let rest = [first, second].map(\.withoutIdentity)
    return rest[0].entryCount > 0
      && Likeness(among: nil).isEdit(rest[0], rest[1], allowingNewName: true)
  }

  /// Whether a value under a new key is surely the same one. Two users can have the same settings, so
  /// it must be unchanged, and have what tells it from the values beside it.
  func isRenamed(_ old: Node, _ new: Node) -> Bool {
    guard old == new else { return false }
    let own = Self.leaves(of: old).filter { $0.isText && counts[$0.mark, default: 0] <= 1 }
    return own.contains(where: \.isName)
      || own.count >= 2 && siblings?.count(where: \.isContainer) ?? 0 > 1
  }

  func isEdit(_ old: Node, _ new: Node, allowingNewName: Bool = false) -> Bool {
    guard old.isContainer, old.kind == new.kind else { return false }
    let (before, after) = (Self.leaves(of: old), Self.leaves(of: new))
    let (had, has) = (Set(before), Set(after))
    let gained = Dictionary(grouping: after.filter { !had.contains($0) }, by: \.path)
    var (kept, replaced) = ([Leaf](), [Leaf]())
    for leaf in before {
      let successors = gained[leaf.path]?.prefix(16) ?? []
      if has.contains(leaf)
        || leaf.isText && successors.contains(where: { Self.isReworded(leaf, as: $0) })
      {
        kept.append(leaf)
      } else if !successors.isEmpty, leaf.isText || leaf.isName {
        replaced.append(leaf)
      }
    }
    if kept.count == before.count { return true }

    // One bare word, such as `user` or `open`, is more often a kind than a name.
    let telling = kept.filter {
      $0.isText
        && ($0.role != .other
          || $0.value.bytes.contains(where: \.isLetter) && !$0.value.bytes.allSatisfy(\.isLetter))
        && counts[$0.mark, default: 0] <= 1
    }
    if replaced.contains(where: \.isName), !allowingNewName {
      return telling.contains(where: \.isName)
    }
    return !telling.isEmpty
      || replaced.isEmpty && kept.contains { $0.isText || $0.value.kind == .number }
  }

  private static func isReworded(_ old: Leaf, as new: Leaf) -> Bool {
    new.isText
      && Wording(spacedWordsOf: old.value.bytes).isVersion(
        of: Wording(spacedWordsOf: new.value.bytes))
  }

  private static func leaves(of node: Node) -> [Leaf] {
    var leaves: [Leaf] = []
    // A name lies at most in one object within the element, as in `metadata.name`.
    func add(_ node: Node, path: UInt64, role: Role, depth: Int, canName: Bool) {
      guard node.isContainer else {
        return leaves.append(Leaf(path: path, value: node, role: role))
      }
      guard depth < Self.depth else { return }
      for element in node.elements.map(Array.init) ?? [] {
        add(element, path: path, role: .other, depth: depth + 1, canName: false)
      }
      guard let members = node.members else { return }
      for (key, value) in members {
        let role = canName ? roles[key.bytes] ?? .other : .other
        add(
          value, path: mix(path, key.digest), role: role, depth: depth + 1,
          canName: canName && depth == 0)
      }
    }
    add(node, path: 0, role: .other, depth: 0, canName: true)
    return leaves
  }
}
