/// The three-way merge of JSON values.
package struct JSONMerge {
  /// One key or element in each version; nil where that version lacks it.
  struct Versions {
    var base: JSONNode?
    var mine: JSONNode?
    var theirs: JSONNode?
  }

  let favorsTheirs: Bool
  var conflicts: Int = 0

  /// Merges two edits of `base`, or two values with no common past. In a conflict `mine` stands,
  /// unless `favorsTheirs` is set.
  package static func merge(
    base: JSONNode?, mine: JSONNode, theirs: JSONNode, favorsTheirs: Bool = false
  ) -> (value: JSONNode, conflicts: Int) {
    var merger = JSONMerge(favorsTheirs: favorsTheirs)
    let value = merger.merge(Versions(base: base, mine: mine, theirs: theirs))
    return (value ?? mine, merger.conflicts)
  }

  mutating func merge(_ versions: Versions) -> JSONNode? {
    let base = versions.base
    if versions.theirs == base || versions.theirs == versions.mine { return versions.mine }
    if versions.mine == base { return versions.theirs }
    guard let mine = versions.mine, let theirs = versions.theirs else {
      return conflict(versions.mine, versions.theirs)
    }
    // A container that replaces null is as new as one under a new key.
    let isNew = base?.isNull ?? true
    if let my = mine.object, let their = theirs.object, isNew || base?.object != nil {
      if case .choice = mine.shape, !my.hasSameKeys(as: their) { return conflict(mine, theirs) }
      return JSONNode(.object(merge(base: base?.object, mine: my, theirs: their)))
    }
    if let my = mine.elements, let their = theirs.elements, isNew || base?.elements != nil {
      if case .unordered(let width, _) = mine.shape {
        return JSONNode(
          .array(mergeUnordered(base: base, mine: mine, theirs: theirs, width: width)))
      }
      return JSONNode(.array(merge(base: base?.elements, mine: my, theirs: their)))
    }
    return conflict(mine, theirs)
  }

  /// Counts a conflict, and returns the side that stands.
  mutating func conflict<Value>(_ mine: Value, _ theirs: Value) -> Value {
    conflicts += 1
    return favorsTheirs ? theirs : mine
  }

  private mutating func merge(base: JSONObject?, mine: JSONObject, theirs: JSONObject) -> JSONObject
  {
    var members: [JSONObject.Member] = []
    for key in interleave(mine.members.map(\.key), with: theirs.members.map(\.key)) {
      if let value = merge(Versions(base: base?[key], mine: mine[key], theirs: theirs[key])) {
        members.append(JSONObject.Member(key: key, value: value))
      }
    }
    return JSONObject(members)
  }

  /// Merges a set, or a list of keys and values, as the object that it stands for.
  private mutating func mergeUnordered(
    base: JSONNode?, mine: JSONNode, theirs: JSONNode, width: Int
  ) -> [JSONNode] {
    let versions = [base, mine, theirs].map { $0?.entries(of: width) ?? [] }
    let ids = versions.compactMap { ElementMatching.ids(of: $0.map(\.key)) }
    let names = width == 1 && ids.count == versions.count ? ids : versions.map { $0.map(\.key) }
    var keys: [[UInt8]: JSONNode] = [:]
    let objects = zip(versions, names).map { entries, names in
      JSONObject(
        zip(entries, names.map(\.compactText)).map { entry, name in
          keys[name] = entry.key
          return JSONObject.Member(key: name, value: entry.value)
        })
    }
    return merge(base: objects[0], mine: objects[1], theirs: objects[2]).members.flatMap {
      [keys[$0.key], $0.value].suffix(width).compactMap { $0 }
    }
  }
}

extension JSONObject {
  fileprivate func hasSameKeys(as other: JSONObject) -> Bool {
    members.count == other.members.count && members.allSatisfy { other[$0.key] != nil }
  }
}

/// Adds to `mine` the items that only `theirs` has. Each goes after the item that it follows in
/// `theirs`, and after any that only `mine` has there.
func interleave<Item: Hashable>(_ mine: [Item], with theirs: [Item]) -> [Item] {
  let shared = Set(mine).intersection(theirs)
  return arrange(mine.filter(shared.contains), adding: [mine, theirs])
}

/// Puts the items of `sides` that `skeleton` lacks into it, each after the one that it follows in
/// its side. Items at the end of a side stay at the end, wherever their neighbour has moved.
func arrange<Item: Hashable>(_ skeleton: [Item], adding sides: [[Item]]) -> [Item] {
  let fixed = Set(skeleton)
  var placed = fixed
  var runs: [Item?: [Item]] = [:]
  for side in sides {
    let last = side.last(where: fixed.contains)
    var anchor: Item?
    for item in side {
      if fixed.contains(item) {
        anchor = item
      } else if placed.insert(item).inserted {
        runs[anchor == last ? skeleton.last : anchor, default: []].append(item)
      }
    }
  }
  return (runs[nil] ?? []) + skeleton.flatMap { [$0] + (runs[$0] ?? []) }
}
