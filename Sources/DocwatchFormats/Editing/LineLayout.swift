import DocwatchMerge

/// Where the entries of containers without brackets are in a text, and how new ones are written.
protocol LineLayout: Sendable {
  /// The lines that an entry takes up, in order, with the comments that go wherever it goes.
  func extents(of entry: Place) -> [Range<Int>]

  func splices(adding entries: [NewEntry], to container: Place) throws(FormatError) -> [Splice]

  /// For an entry of such a container, or for the root.
  func splices(replacing place: Place, with value: Node) throws(FormatError) -> [Splice]

  /// The text of a file's first value.
  func text(ofRoot value: Node) throws(FormatError) -> [UInt8]

  /// Whether the container is still there when it has no entries.
  func canBeEmpty(_ container: Place) -> Bool
}

struct NewEntry {
  let key: Node?
  let value: Node
  /// The entry that it follows.
  let previous: Place?
}

/// A value, and the way to it from the root of its document.
final class Place {
  let node: Node
  let key: Node?
  let parent: Place?
  let position: Int

  init(root: Node) {
    (node, key, parent, position) = (root, nil, nil, 0)
  }

  init(_ position: Int, in parent: Place) {
    (key, node) = parent.node.entry(at: position)
    self.parent = parent
    self.position = position
  }

  var keys: [Node] { (parent?.keys ?? []) + (key.map { [$0] } ?? []) }
}

/// Bytes to put in the place of others.
struct Splice {
  var range: Range<Int>
  var bytes: [UInt8]
  /// Of several insertions at one place, those of lower rank go first.
  var rank: Int = 0

  init(_ range: Range<Int>, _ bytes: [UInt8] = []) {
    self.range = range
    self.bytes = bytes
  }

  init(at offset: Int, _ bytes: [UInt8]) {
    self.init(offset..<offset, bytes)
  }
}

extension [UInt8] {
  /// A part of the text with the splices made. If the range reaches one past the end, the text is
  /// taken to have a line feed there.
  func applying(_ splices: [Splice], in range: Range<Int>) -> [UInt8] {
    var result: [UInt8] = []
    result.reserveCapacity(splices.reduce(range.count) { $0 + $1.bytes.count })
    var copied = range.lowerBound
    func copy(upTo end: Int) {
      guard end > copied else { return }
      result += self[Swift.min(copied, count)..<Swift.min(end, count)]
      if copied <= count, end > count { result.append(.lineFeed) }
      copied = end
    }
    let ordered = splices.sorted {
      ($0.range.lowerBound, $0.range.upperBound, $0.rank)
        < ($1.range.lowerBound, $1.range.upperBound, $1.rank)
    }
    for splice in ordered {
      copy(upTo: splice.range.lowerBound)
      result += splice.bytes
      copied = Swift.max(copied, splice.range.upperBound)
    }
    copy(upTo: range.upperBound)
    return result
  }
}
