/// One step from a container to a value in it.
package enum PathStep: Hashable, Sendable {
  case key(String)
  case index(Int)
}

extension [PathStep] {
  /// Such as `servers[0].port`.
  package var text: String {
    reduce("") { text, step in
      switch step {
      case .key(let key): text + (text.isEmpty ? "" : ".") + key
      case .index(let index): text + "[\(index)]"
      }
    }
  }
}

extension Node {
  /// The step to one of a container's entries.
  func step(at position: Int) -> PathStep {
    entry(at: position).key.map { .key($0.text) } ?? .index(position)
  }

  /// The entry that a step leads to.
  func position(of step: PathStep) -> Int? {
    switch step {
    case .key(let key): members?.position(of: key.utf8)
    case .index(let index): kind == .array && index < entryCount ? index : nil
    }
  }

  /// The entries on the way to a value, as far as they exist.
  func entries(along path: [PathStep]) -> [(key: Node?, value: Node)] {
    var entries: [(key: Node?, value: Node)] = []
    for step in path {
      let parent = entries.last?.value ?? self
      guard let position = parent.position(of: step) else { break }
      entries.append(parent.entry(at: position))
    }
    return entries
  }

  subscript(path: [PathStep]) -> Node? {
    let entries = entries(along: path)
    return entries.count == path.count ? entries.last?.value ?? self : nil
  }

  /// This value within one object for each key.
  func nested(under keys: [String]) -> Node {
    keys.reversed().reduce(self) { Node(members: [(Node(.string, $1.utf8), $0)]) }
  }

  /// The paths at which two values differ. An array counts as one value.
  func paths(differingFrom old: Node?) -> [[PathStep]] {
    Self.differences(old, self)
  }

  private static func differences(_ old: Node?, _ new: Node?) -> [[PathStep]] {
    if old == new { return [] }
    let sides = [old, new].map { $0?.members }
    guard [old, new].allSatisfy({ $0?.kind ?? .null == .null || $0?.kind == .object }) else {
      return [[]]
    }
    let keys = Set(sides.flatMap { $0?.map(\.key.text) ?? [] }).sorted()
    let inner = keys.flatMap { key in
      differences(sides[0]?[key.utf8], sides[1]?[key.utf8]).map { [.key(key)] + $0 }
    }
    return inner.isEmpty ? [[]] : inner
  }
}
