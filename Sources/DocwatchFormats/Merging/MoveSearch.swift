import DocwatchMerge

/// A value at its place in one version. There is one for each place, made when it is first asked for.
final class Site: Hashable {
  let node: Node
  let key: Node?
  let position: Int
  /// The root keeps all alive.
  unowned let parent: Site?
  private(set) var children: [Int: Site] = [:]

  init(_ node: Node, key: Node? = nil, position: Int = 0, parent: Site? = nil) {
    self.node = node
    self.key = key
    self.position = position
    self.parent = parent
  }

  subscript(position: Int) -> Site {
    if let child = children[position] { return child }
    let (key, value) = node.entry(at: position)
    let child = Site(value, key: key, position: position, parent: self)
    children[position] = child
    return child
  }

  static func == (left: Site, right: Site) -> Bool { left === right }

  func hash(into hasher: inout Hasher) {
    hasher.combine(ObjectIdentifier(self))
  }
}

/// Finds what one side has moved to another array or object, or given another key.
struct MoveSearch {
  struct Move {
    let destination: Site
    /// False if it only has the same id and keys, and may be another thing.
    let isCertain: Bool
  }

  /// In the order of the base.
  private(set) var moves: [(origin: Site, move: Move)] = []
  /// The values that were found in both versions and differ or have moved, from either to the other.
  private var links: [Site: Site] = [:]
  /// For each array of the base that has changed, what has become of its elements, in their order.
  private var fates: [Site: [ElementMatching.Match]] = [:]
  /// What one version has and the other lacks at that place, with all that is in it.
  private var gone: [Site] = []
  private var arrived: [Site] = []
  private var siblingLikeness: [Site: Likeness] = [:]
  /// Within something that has moved, unchanged values are linked too, as they are no longer unmatched.
  private var isSearching: Bool = false

  init(from base: Site, to side: Site) {
    compare(base, side)
    if gone.isEmpty || arrived.isEmpty { return }
    isSearching = true
    let owners = [gone, arrived].map { sites in
      Dictionary(sites.flatMap { site in marks(of: site).map { ($0, Optional(site)) } }) { _, _ in
        nil
      }
    }
    for origin in gone where !isFieldOfDeletedElement(origin) {
      for mark in marks(of: origin) where links[origin] == nil && owners[0][mark] == origin {
        guard case let found?? = owners[1][mark], links[found] == nil,
          let isCertain = judge(origin, found)
        else { continue }
        moves.append((origin, Move(destination: found, isCertain: isCertain)))
        compare(origin, found)
      }
    }
  }

  /// What a value of the base has become; nil if it was deleted or replaced.
  func counterpart(of site: Site) -> Site? {
    if let link = links[site] { return link }
    guard let parent = site.parent, let other = counterpart(of: parent),
      other.node.kind == parent.node.kind
    else { return nil }
    var position: Int? = site.position
    if let key = site.key {
      position =
        other.node.entryCount > site.position && other.node.entry(at: site.position).key == key
        ? site.position : other.node.members?.position(of: key.bytes)
    } else if let matches = fates[parent] {
      let index = matches.partitionPoint { $0.origins?.upperBound ?? 0 > site.position }
      guard case .same(let range, let start)? = matches.dropFirst(index).first,
        range.contains(site.position)
      else { return nil }
      position = start + site.position - range.lowerBound
    }
    return position.map { other[$0] }.flatMap { links[$0] == nil ? $0 : nil }
  }

  /// The same for two sides' values exactly if they are in the same container, under the same key.
  func address(of site: Site) -> [AnyHashable] {
    guard let parent = site.parent else { return [] }
    let container: [AnyHashable] =
      links[parent].map { [$0] } ?? address(of: parent) + [
        parent.node.id ?? Likeness.name(of: parent.node)
      ]
    return container + [site.key]
  }

  private mutating func compare(_ base: Site, _ side: Site) {
    guard links[base] == nil, links[side] == nil else { return }
    (links[base], links[side]) = (side, base)
    let (old, new) = (base.node, side.node)
    if let before = old.members, let after = new.members {
      let children = (old.children, new.children)
      for position in 0..<old.entryCount
      where before.position(of: children.0[2 * position].bytes) == position {
        guard let found = after.position(of: children.0[2 * position].bytes) else {
          noteUnmatched(base[position], isGone: true)
          continue
        }
        if isSearching || children.0[2 * position + 1] != children.1[2 * found + 1] {
          compare(base[position], side[found])
        }
      }
      for position in 0..<new.entryCount
      where before.position(of: children.1[2 * position].bytes) == nil {
        noteUnmatched(side[position], isGone: false)
      }
    } else if let before = old.elements, let after = new.elements {
      compare(before, of: base, with: after, of: side)
    } else {
      for position in 0..<old.entryCount { noteUnmatched(base[position], isGone: true) }
      for position in 0..<new.entryCount { noteUnmatched(side[position], isGone: false) }
    }
  }

  private mutating func compare(
    _ before: Children, of base: Site, with after: Children, of side: Site
  ) {
    let likeness = Likeness(among: before)
    var kept: [ElementMatching.Match] = []
    for match in ElementMatching.matches(of: after, in: before) {
      switch match {
      case .same(let range, let start):
        kept.append(match)
        for origin in isSearching ? range : 0..<0 where Self.canMove(before[origin]) {
          compare(base[origin], side[start + origin - range.lowerBound])
        }
      case .edited(let origin, let index)
      where before[origin].id != nil || likeness.isEdit(before[origin], after[index]):
        kept.append(match)
        compare(base[origin], side[index])
      case .edited(_, let index), .added(let index):
        if Self.canMove(after[index]) { noteUnmatched(side[index], isGone: false) }
      }
    }
    kept.sort { $0.origins?.lowerBound ?? 0 < $1.origins?.lowerBound ?? 0 }
    fates[base] = kept
    var next = 0
    for range in kept.compactMap(\.origins) + [before.count..<before.count] {
      for origin in next..<range.lowerBound where Self.canMove(before[origin]) {
        noteUnmatched(base[origin], isGone: true)
      }
      next = range.upperBound
    }
  }

  private mutating func noteUnmatched(_ site: Site, isGone: Bool) {
    if isSearching { return }
    if isGone { gone.append(site) } else { arrived.append(site) }
    let children = site.node.children
    for position in 0..<site.node.entryCount
    where site.node.kind == .object || Self.canMove(children[position]) {
      noteUnmatched(site[position], isGone: isGone)
    }
  }

  /// A new element may well have a field, such as `role: user`, that a deleted one had too.
  private func isFieldOfDeletedElement(_ site: Site) -> Bool {
    guard site.key != nil, let parent = site.parent, links[parent] == nil else { return false }
    return parent.key == nil || isFieldOfDeletedElement(parent)
  }

  /// An element that is a number or a Boolean is in two arrays by chance.
  private static func canMove(_ element: Node) -> Bool {
    element.entryCount > 0 || element.kind == .string && !element.bytes.isEmpty
  }

  /// Ways to recognise a value elsewhere, the surest first.
  private func marks(of site: Site) -> [UInt64] {
    let node = site.node
    let byKey = site.key.map { [mix(6, $0.digest)] } ?? []
    guard Self.canMove(node) || node.kind == .number || node.kind == .literal else { return byKey }
    var marks = [mix(site.key == nil ? 1 : 2, node.digest)]
    if let id = node.id { marks += [mix(mix(3, id.digest), node.keysDigest), mix(4, id.digest)] }
    if let name = Likeness.name(of: node) { marks.append(mix(5, name.digest)) }
    if site.key == nil, let members = node.members {
      marks += members.filter { $0.value.kind == .string }.map {
        mix(mix(8, $0.key.digest), $0.value.digest)
      }
    }
    guard node.isContainer, site.key != nil, let parent = site.parent else { return marks + byKey }
    // A table that was moved or renamed, and edited too.
    let home = links[parent].map {
      ObjectIdentifier($0).hashValue ^ ObjectIdentifier(parent).hashValue
    }
    return marks + byKey + (home.map { [mix(7, UInt64(truncatingIfNeeded: $0))] } ?? [])
  }

  /// Nil if two values with the same mark are not one thing, and else whether they surely are.
  private mutating func judge(_ origin: Site, _ found: Site) -> Bool? {
    let (old, new) = (origin.node, found.node)
    guard old.isContainer else {
      if origin.key != nil, origin.key == found.key { return new.isContainer ? nil : old == new }
      return old == new
        && (old.kind == .string || origin.parent.flatMap { links[$0] } == found.parent) ? true : nil
    }
    if origin.key == nil, found.key == nil, let id = old.id {
      guard id == new.id else { return nil }
      return Likeness.isOneThing(old, new, withID: id)
        ? true : old.keysDigest == new.keysDigest ? false : nil
    }
    let likeness = Likeness(among: nil)
    if origin.key != nil, found.key != nil, origin.key != found.key, let parent = origin.parent {
      if siblingLikeness[parent] == nil {
        siblingLikeness[parent] = Likeness(among: parent.node.children)
      }
      if siblingLikeness[parent]?.isRenamed(old, new) == true { return true }
    } else if old == new || likeness.isEdit(old, new) {
      return true
    }
    // Within one array, that is a replacement.
    let isBeside = origin.key == nil && origin.parent.flatMap { links[$0] } == found.parent
    return old == new || !isBeside && likeness.isEdit(old, new, allowingNewName: true) ? false : nil
  }
}

extension Node {
  fileprivate var keysDigest: UInt64 { members?.reduce(0) { $0 &+ $1.key.digest } ?? 0 }
}

extension Array {
  /// The first index for which `isPast` holds, where it holds for all after that too.
  func partitionPoint(where isPast: (Element) -> Bool) -> Int {
    var (low, high) = (0, count)
    while low < high {
      let middle = (low + high) / 2
      if isPast(self[middle]) { high = middle } else { low = middle + 1 }
    }
    return low
  }
}
