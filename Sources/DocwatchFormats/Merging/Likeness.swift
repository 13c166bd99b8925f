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
  /// A scalar at any depth.
  private struct Leaf: Hashable {
    /// The digest of the keys that lead to it.
    let path: UInt64
    let value: Node
    let isName: Bool

    var mark: UInt64 { mix(path, value.digest) }
    var isText: Bool { value.kind == .string && !value.bytes.isEmpty }
  }

  /// Keys whose value says which one it is.
  private static let namingKeys: Set<ArraySlice<UInt8>> = Set(
    [
      "id", "_id", "uid", "uuid", "guid", "key", "name", "username", "user", "login", "email",
      "slug",
    ]
    .map { ArraySlice($0.utf8) })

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
    node.members?.first { $0.value.kind == .string && namingKeys.contains($0.key.bytes) }?.value
  }

  func isEdit(_ old: Node, _ new: Node) -> Bool {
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
        && ($0.isName
          || $0.value.bytes.contains(where: \.isLetter) && !$0.value.bytes.allSatisfy(\.isLetter))
        && counts[$0.mark, default: 0] <= 1
    }
    if replaced.contains(where: \.isName) {
      return telling.contains(where: \.isName) || telling.count > replaced.count
    }
    let evidence = kept.count { $0.isText || replaced.isEmpty && $0.value.kind == .number }
    return !telling.isEmpty || evidence > replaced.count
  }

  private static func isReworded(_ old: Leaf, as new: Leaf) -> Bool {
    new.isText
      && Wording(spacedWordsOf: old.value.bytes).isVersion(
        of: Wording(spacedWordsOf: new.value.bytes))
  }

  private static func leaves(of node: Node) -> [Leaf] {
    var leaves: [Leaf] = []
    // A name lies at most in one object within the element, as in `metadata.name`.
    func add(_ node: Node, path: UInt64, isName: Bool, depth: Int) {
      if let members = node.members {
        for (key, value) in members {
          add(
            value, path: mix(path, key.digest), isName: depth < 2 && namingKeys.contains(key.bytes),
            depth: depth + 1)
        }
      } else if let elements = node.elements {
        for element in elements { add(element, path: path, isName: false, depth: 2) }
      } else {
        leaves.append(Leaf(path: path, value: node, isName: isName))
      }
    }
    add(node, path: 0, isName: false, depth: 0)
    return leaves
  }
}
