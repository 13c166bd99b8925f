import DocwatchSystem

/// The stamps of one folder's files, by name, in the order in which the names first came.
///
/// It is three arrays however many files it holds. A dictionary would take an allocation for each
/// name, and three times the memory.
struct FileTable: Sendable {
  private struct Row {
    /// Where the name ends in `names`. It starts where that of the row before ends.
    let nameEnd: Int
    /// Nil once the file has gone. Such rows are dropped when they outnumber the others.
    var stamp: FileStamp?
  }

  private static let vacant: UInt32 = .max

  private var names: [UInt8] = []
  private var rows: [Row] = []
  /// Row numbers by the hash of the name, with linear probing. At most half are taken.
  private var slots: [UInt32] = []
  private(set) var count: Int = 0

  /// Makes room for these names, so that adding them wastes none.
  init(expecting expected: [BytePath] = []) {
    if expected.isEmpty { return }
    names.reserveCapacity(expected.reduce(0) { $0 + $1.bytes.count })
    rows.reserveCapacity(expected.count)
    rehash(for: expected.count)
  }

  subscript(name: BytePath) -> FileStamp? {
    get { row(of: name).flatMap { rows[$0].stamp } }
    set {
      guard let row = row(of: name) else {
        if let newValue { append(name, newValue) }
        return
      }
      count += (newValue == nil ? 0 : 1) - (rows[row].stamp == nil ? 0 : 1)
      rows[row].stamp = newValue
      if rows.count > 2 * count { compact() }
    }
  }

  func forEachFile(_ body: (_ name: BytePath, FileStamp) -> Void) {
    for row in rows.indices {
      if let stamp = rows[row].stamp { body(BytePath(names[extent(of: row)]), stamp) }
    }
  }

  /// Quicker than `forEachFile`, as only the names that it returns are copied.
  func names(where isIncluded: (FileStamp) -> Bool) -> [BytePath] {
    rows.indices.filter { rows[$0].stamp.map(isIncluded) ?? false }
      .map { BytePath(names[extent(of: $0)]) }
  }

  private func extent(of row: Int) -> Range<Int> {
    (row == 0 ? 0 : rows[row - 1].nameEnd)..<rows[row].nameEnd
  }

  private func row(of name: BytePath) -> Int? {
    if rows.isEmpty { return nil }
    let found = slots[slot(for: name.bytes[...])]
    return found == Self.vacant ? nil : Int(found)
  }

  /// The slot that holds the name, or else the one that would.
  private func slot(for name: ArraySlice<UInt8>) -> Int {
    var hasher = Hasher()
    name.withUnsafeBytes { hasher.combine(bytes: $0) }
    let mask = slots.count - 1
    var slot = hasher.finalize() & mask
    while slots[slot] != Self.vacant, names[extent(of: Int(slots[slot]))] != name {
      slot = (slot + 1) & mask
    }
    return slot
  }

  private mutating func append(_ name: BytePath, _ stamp: FileStamp) {
    if 2 * rows.count >= slots.count { rehash(for: rows.count + 1) }
    slots[slot(for: name.bytes[...])] = UInt32(rows.count)
    names += name.bytes
    rows.append(Row(nameEnd: names.count, stamp: stamp))
    count += 1
  }

  private mutating func rehash(for capacity: Int) {
    var size = 8
    while size < 2 * capacity { size *= 2 }
    slots = [UInt32](repeating: Self.vacant, count: size)
    for row in rows.indices { slots[slot(for: names[extent(of: row)])] = UInt32(row) }
  }

  /// Gives back the room that no file takes.
  mutating func compact() {
    var compacted = FileTable()
    forEachFile { compacted.append($0, $1) }
    self = compacted
  }
}
