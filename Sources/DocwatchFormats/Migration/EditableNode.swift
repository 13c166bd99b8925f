import DocwatchMerge

/// A value that can be changed in place, and that remembers where in the file each part came from.
struct EditableNode {
  typealias Entry = (key: Node?, value: EditableNode)
  typealias Steps = ArraySlice<ValuePath.Step>

  /// Nil for a value that is new.
  let origin: [PathStep]?
  private let original: Node
  /// Nil until an entry is changed.
  private var changedEntries: [Entry]?

  init(_ node: Node, origin: [PathStep]?) {
    original = node
    self.origin = origin
  }

  var node: Node {
    guard let changedEntries, original.isContainer else { return original }
    return original.withChildren(
      changedEntries.flatMap { [$0.key, $0.value.node].compactMap { $0 } })
  }

  var entries: [Entry] {
    get { changedEntries ?? (0..<original.entryCount).map(originalEntry) }
    _modify {
      var entries = changedEntries.take() ?? entries
      defer { changedEntries = entries }
      yield &entries
    }
  }

  /// What is no longer under the key or in the container that it came from.
  func moves(at path: [PathStep] = []) -> [ValueMove] {
    (changedEntries ?? []).enumerated().flatMap { position, entry in
      let step = entry.key.map { PathStep.key($0.text) } ?? .index(position)
      var inner = entry.value.moves(at: path + [step])
      if let from = entry.value.origin,
        Array(from.dropLast()) != origin || entry.key != nil && from.last != step
      {
        inner.append(ValueMove(from: from, to: path + [step]))
      }
      return inner
    }
  }

  subscript(steps: Steps) -> EditableNode? {
    guard let step = steps.first else { return self }
    return position(of: step).flatMap {
      (changedEntries?[$0] ?? originalEntry(at: $0)).value[steps.dropFirst()]
    }
  }

  /// Does nothing if there is no such value.
  mutating func change(at steps: Steps, _ change: (inout EditableNode) throws -> Void) rethrows {
    guard let step = steps.first else { return try change(&self) }
    guard let position = position(of: step) else { return }
    try entries[position].value.change(at: steps.dropFirst(), change)
  }

  mutating func take(_ steps: Steps) -> EditableNode? {
    var taken: EditableNode?
    change(at: steps.dropLast()) { parent in
      // Of several members with one key the last counts, and the others must not take its place.
      while let position = steps.last.flatMap(parent.position) {
        let removed = parent.entries.remove(at: position)
        taken = taken ?? removed.value
        if removed.key == nil { return }
      }
    }
    return taken
  }

  mutating func rename(_ steps: Steps, to name: [UInt8]) {
    guard let step = steps.last else { return }
    change(at: steps.dropLast()) { parent in
      guard parent.original.kind == .object, parent.position(of: ValuePath.Step(name: name)) == nil
      else { return }
      while let position = parent.position(of: step) {
        parent.entries[position].key = Node(.string, name)
      }
    }
  }

  /// `make` is given the value that is there, if any.
  mutating func put(at steps: Steps, _ make: (EditableNode?) -> EditableNode) throws(FormatError) {
    guard let step = steps.first else {
      self = make(self)
      return
    }
    if original.kind == .null { self = EditableNode(.container(for: step), origin: origin) }
    if let position = position(of: step) {
      return try entries[position].value.put(at: steps.dropFirst(), make)
    }
    let count = entries.count
    guard
      original.kind == .object
        ? !step.isIndex : original.kind == .array && step.index(among: count) == count
    else {
      throw FormatError("The migration's path does not fit the value", path: origin ?? [])
    }
    var new = steps.count == 1 ? make(nil) : EditableNode(.null, origin: nil)
    if steps.count > 1 { try new.put(at: steps.dropFirst(), make) }
    entries.append((original.kind == .object ? Node(.string, step.name) : nil, new))
  }

  private func originalEntry(at position: Int) -> Entry {
    let (key, value) = original.entry(at: position)
    return (key, EditableNode(value, origin: origin.map { $0 + [original.step(at: position)] }))
  }

  private func position(of step: ValuePath.Step) -> Int? {
    guard original.kind == .object else {
      let count = changedEntries?.count ?? original.entryCount
      return step.index(among: count).flatMap { $0 < count ? $0 : nil }
    }
    guard let changedEntries else { return original.members?.position(of: step.name) }
    return changedEntries.lastIndex { $0.key?.bytes.elementsEqual(step.name) == true }
  }
}

extension Node {
  fileprivate static func container(for step: ValuePath.Step) -> Node {
    Node(step.isIndex ? .array : .object, children: [])
  }
}
