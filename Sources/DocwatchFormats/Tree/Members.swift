/// The members of an object, in order. Of several with one key, the last counts.
///
/// It is made to look up many keys: they are found fastest in their own order, and a large object
/// gets an index. For one thread.
package final class Members: RandomAccessCollection {
  typealias Key = ArraySlice<UInt8>

  private let children: Children
  /// Where the members that count are written; nil if all count.
  private var positions: [Int]?
  private var index: [Key: Int] = [:]
  private var expected: Int = 0
  private var misses: Int = 0

  init(of object: Node) {
    children = object.children
    guard object.tree.storage.hasDuplicateKeys(object.slot) else { return }
    buildIndex()
    positions = index.values.sorted()
  }

  package var startIndex: Int { 0 }
  package var endIndex: Int { positions?.count ?? children.count / 2 }

  package subscript(index: Int) -> (key: Node, value: Node) {
    let position = positions?[index] ?? index
    return (children[2 * position], children[2 * position + 1])
  }

  package subscript(key: some Collection<UInt8>) -> Node? {
    position(of: key).map { children[2 * $0 + 1] }
  }

  /// Where the member with this key is written.
  func position(of key: some Collection<UInt8>) -> Int? {
    let (count, length) = (children.count / 2, key.count)
    if !index.isEmpty { return index[Key(key)] }
    for step in 0..<count {
      let position = expected + step < count ? expected + step : expected + step - count
      guard children[2 * position].has(bytes: key, count: length) else { continue }
      expected = position
      misses += Swift.max(0, step - 1)
      if count > 16, misses > 4 * count { buildIndex() }
      return position
    }
    misses += count
    if count > 16, misses > 4 * count { buildIndex() }
    return nil
  }

  private func buildIndex() {
    index.reserveCapacity(children.count / 2)
    for position in 0..<children.count / 2 { index[children[2 * position].bytes] = position }
  }
}

extension Node {
  fileprivate func has(bytes other: some Collection<UInt8>, count: Int) -> Bool {
    tree.storage.valueRange(of: slot).count == count && bytes.elementsEqual(other)
  }
}
