import DocwatchMerge

/// How far a path leads into a value.
struct Trail {
  /// The last value that it reaches; nil if the document has none.
  private(set) var place: Place?
  /// The steps from there that the document does not have.
  private(set) var missing: ArraySlice<ValuePath.Step>
  private(set) var steps: [PathStep] = []
  private let path: ValuePath

  init(_ path: ValuePath, from root: Node?) throws(FormatError) {
    self.path = path
    place = root.map(Place.init)
    missing = path.steps[...]
    while let parent = place, let (position, length) = next(in: parent.node) {
      place = Place(position, in: parent)
      steps.append(parent.node.step(at: position))
      missing.removeFirst(length)
    }
    if path.dottedText != nil, missing.contains(where: \.name.isEmpty) {
      throw FormatError(#"The key has an empty part. Write \. for a dot that belongs to a name"#)
    }
  }

  /// The value that the whole path names.
  var value: Node? { missing.isEmpty ? place?.node : nil }

  /// The edit of the document that puts `value` there, making the containers that are missing.
  /// `depthLimit` is the most objects that a value can lie in.
  func edit(setting value: Node, depthLimit: Int?) throws(FormatError) -> TreeEdit {
    let missing = flattened(depthLimit: depthLimit)
    guard let place, let step = missing.first, place.node.kind != .null else {
      let new = try Self.wrapping(value, in: missing)
      guard let place else { return .replace(new) }
      let inPlace = new.isContainer ? TreeEdit(place.node, from: place.node, to: new) : nil
      return Self.edit(inPlace ?? .replace(new), at: place)
    }
    try requireRoom(for: step, in: place.node)
    let key = place.node.kind == .object ? Node(.string, step.name) : nil
    let added = TreeEdit.Piece.added(
      key: key, value: try Self.wrapping(value, in: missing.dropFirst()))
    return Self.edit(.entries([.kept(0..<place.node.entryCount), added]), at: place)
  }

  /// Nil if there is no such value. A table that is there only for that value's sake goes too.
  var removal: TreeEdit? {
    guard missing.isEmpty, var entry = place else { return nil }
    while let parent = entry.parent, parent.parent != nil, parent.node.entryCount == 1,
      [.dotted, .implied].contains(parent.node.form)
        || parent.node.form == .section && parent.node.kind == .array
    {
      entry = parent
    }
    guard let parent = entry.parent else { return nil }
    let count = parent.node.entryCount
    let removed =
      entry.key.map { key in (0..<count).filter { parent.node.entry(at: $0).key == key } } ?? [
        entry.position
      ]
    let kept = zip([-1] + removed, removed + [count]).map { $0 + 1..<$1 }.filter { !$0.isEmpty }
    return Self.edit(.entries(kept.map(TreeEdit.Piece.kept)), at: parent)
  }

  /// The edit of the root that makes an edit at this place.
  private static func edit(_ edit: TreeEdit, at place: Place) -> TreeEdit {
    guard let parent = place.parent else { return edit }
    let position = place.position
    return self.edit(
      .entries([
        .kept(0..<position), .edited(position, edit), .kept(position + 1..<parent.node.entryCount),
      ]), at: parent)
  }

  /// The missing steps, with names joined by dots where the file has such keys or cannot nest.
  private func flattened(depthLimit: Int?) -> ArraySlice<ValuePath.Step> {
    let names = missing.prefix { !$0.isIndex && $0.name != [UInt8(ascii: "-")] }
    guard path.dottedText != nil, let first = names.first, names.count > 1,
      let members = place?.node.members
    else { return missing }
    let dotted = members.map(\.key.bytes).filter { $0.dropFirst().contains { $0 == "." } }
    let isFlat =
      members.contains {
        $0.key.bytes.starts(with: first.name + ".".utf8)
          && (depthLimit == nil || !$0.value.isContainer)
      }
      || depthLimit == nil && !dotted.isEmpty && 2 * dotted.count >= members.count
    let nested = isFlat ? 0 : max(0, (depthLimit ?? .max) - steps.count - 1)
    guard nested < names.count else { return missing }
    let joined = ValuePath.Step(
      name: Array(names.dropFirst(nested).map(\.name).joined(separator: ".".utf8)))
    return names.prefix(nested) + [joined] + missing.dropFirst(names.count)
  }

  /// The position of the entry that the first `length` missing steps lead to.
  private func next(in parent: Node) -> (position: Int, length: Int)? {
    guard let first = missing.first else { return nil }
    guard let members = parent.members else {
      return first.index(among: parent.entryCount).flatMap {
        $0 < parent.entryCount ? ($0, 1) : nil
      }
    }
    return readings.lazy.compactMap { key, length in members.position(of: key).map { ($0, length) }
    }.first
  }

  /// The keys that the missing steps could start with, longest first: a key may have dots in it.
  private var readings: [(key: [UInt8], length: Int)] {
    guard let dottedText = path.dottedText else { return missing.prefix(1).map { ($0.name, 1) } }
    var readings: [(key: [UInt8], length: Int)] = []
    for step in missing.prefix(while: { !$0.isIndex }) {
      let start = readings.last.map { $0.key + [UInt8(ascii: ".")] } ?? []
      readings.append((start + step.name, readings.count + 1))
    }
    if missing.count == path.steps.count { readings.append((dottedText, missing.count)) }
    return readings.reversed()
  }

  private func requireRoom(for step: ValuePath.Step, in node: Node) throws(FormatError) {
    let (count, index) = (node.entryCount, step.index(among: node.entryCount))
    let problem: String? =
      switch node.kind {
      case .array where index == nil && node.form == .stream:
        "The file has several documents, so a key starts with an index such as [0]"
      case .array where index == nil: "An array takes an index, not a name"
      case .array:
        index == count
          ? nil : "The index is past the end of the array, whose next free index is \(count)"
      case .object: step.isIndex ? "An object takes a name, not an index" : nil
      case .alias: "The key leads through an alias, whose value is shared with other places"
      default: "The key leads through a value that is neither an object nor an array"
      }
    if let problem { throw FormatError(problem, path: steps) }
  }

  /// `value` inside a new container for each step.
  private static func wrapping(_ value: Node, in steps: ArraySlice<ValuePath.Step>)
    throws(FormatError) -> Node
  {
    var node = value
    for step in steps.reversed() {
      if step.isIndex || step.name == [UInt8(ascii: "-")] {
        guard step.index(among: 0) == 0 else { throw FormatError("A new array starts at index 0") }
        node = Node(elements: [node])
      } else {
        node = Node(members: [(Node(.string, step.name), node)])
      }
    }
    return node
  }
}
