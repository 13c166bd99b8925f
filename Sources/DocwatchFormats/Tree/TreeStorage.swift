import DocwatchMerge

/// One value of a tree in eight bytes, so that a large file takes little more memory than its text.
///
/// Most scalars are their own text, with or without quotes, and need only its start and length. Any
/// other value has a `Detail`.
struct Slot: Equatable {
  static let largestNumber: Int = 1 << 27 - 1

  let start: UInt32
  private let bits: UInt32

  /// `number` is the length, or else the index of the detail.
  init(_ kind: Node.Kind, start: Int, number: Int, isQuoted: Bool = false, hasDetail: Bool = false)
  {
    self.start = UInt32(truncatingIfNeeded: start)
    bits =
      UInt32(truncatingIfNeeded: number) << 5 | (hasDetail ? 16 : 0) | (isQuoted ? 8 : 0)
      | UInt32(kind.rawValue)
  }

  var kind: Node.Kind { Node.Kind(rawValue: UInt8(bits & 7)) ?? .null }
  var isQuoted: Bool { bits & 8 != 0 }
  var hasDetail: Bool { bits & 16 != 0 }
  var number: Int { Int(bits >> 5) }
}

/// The values of one file, or of one encoded Swift value, in flat arrays. Containers are added after
/// what they hold.
struct TreeStorage {
  struct Detail {
    var end: UInt32
    /// A container's slots in its chunk, or a scalar's bytes in `decoded`.
    var first: UInt32
    var count: UInt32
    var chunk: UInt32 = 0
    var digest: UInt64 = 0
    var form: Node.Form
    var hasDuplicateKeys: Bool = false
    /// For a set or a list of pairs, its place in `keyReaders`.
    var keyReader: UInt32 = 0

    var contents: Range<Int> { Int(first)..<Int(first) + Int(count) }
  }

  /// The slots of a container with more than this many are kept in the array that they came in.
  private static let largestCopy: Int = 1024

  var text: [UInt8]
  private(set) var decoded: [UInt8] = []
  private(set) var details: [Detail] = []
  private(set) var chunks: [[Slot]] = [[]]
  private(set) var keyReaders: [Node.KeyReader] = []

  init(text: [UInt8] = []) {
    self.text = text
    guard text.count > 1 << 20 else { return }
    // Room that stays unused costs nothing, while growing would copy all that is there.
    chunks[0].reserveCapacity(text.count / 8)
    details.reserveCapacity(text.count / 32)
  }

  /// Whether more was added than slots can refer to.
  var hasOverflowed: Bool { details.count > Slot.largestNumber || text.count > UInt32.max }

  // MARK: Adding

  /// A scalar that means what its text says, bar one quote at each end if it `isQuoted`.
  mutating func scalar(_ kind: Node.Kind, at range: Range<Int>, isQuoted: Bool = false) -> Slot {
    guard range.count <= Slot.largestNumber else {
      return scalar(kind, text[isQuoted ? range.dropFirst().dropLast() : range], at: range)
    }
    return Slot(kind, start: range.lowerBound, number: range.count, isQuoted: isQuoted)
  }

  /// A scalar that means `value`.
  mutating func scalar(
    _ kind: Node.Kind, _ value: some Collection<UInt8>, at range: Range<Int>,
    form: Node.Form = .plain
  ) -> Slot {
    if form == .plain, range.count <= Slot.largestNumber, text[range].elementsEqual(value) {
      return scalar(kind, at: range)
    }
    let first = decoded.count
    decoded += value
    return add(kind, at: range, contents: first..<decoded.count, form: form)
  }

  /// A scalar that has no place in a file.
  mutating func scalar(_ kind: Node.Kind, _ value: some Collection<UInt8>) -> Slot {
    let start = text.count
    text += value
    return scalar(kind, at: start..<text.count)
  }

  /// An array, or an object with keys and values in turn.
  mutating func container(
    _ kind: Node.Kind, _ children: [Slot], at range: Range<Int> = 0..<0, form: Node.Form = .plain,
    keyReader: Node.KeyReader? = nil
  ) -> Slot {
    let isCopied = children.count <= Self.largestCopy
    let first = isCopied ? chunks[0].count : 0
    let summary = Digest(
      of: kind, count: children.count, digest: { digest(of: children[$0]) },
      areSame: { bytes(of: children[$0]) == bytes(of: children[$1]) })
    if isCopied { chunks[0] += children } else { chunks.append(children) }
    let slot = add(kind, at: range, contents: first..<first + children.count, form: form)
    details[details.count - 1].chunk = isCopied ? 0 : UInt32(truncatingIfNeeded: chunks.count - 1)
    complete(slot, summary, keyReader)
    return slot
  }

  /// A container whose children lie in other trees.
  mutating func container(
    _ kind: Node.Kind, of children: [Node], form: Node.Form, keyReader: Node.KeyReader?
  ) -> Slot {
    let summary = Digest(
      of: kind, count: children.count, digest: { children[$0].digest },
      areSame: { children[$0].bytes == children[$1].bytes })
    let slot = add(kind, at: 0..<0, contents: 0..<children.count, form: form)
    complete(slot, summary, keyReader)
    return slot
  }

  private mutating func complete(_ container: Slot, _ summary: Digest, _ keyReader: Node.KeyReader?)
  {
    details[container.number].digest = summary.value
    details[container.number].hasDuplicateKeys = summary.hasDuplicateKeys
    guard let keyReader else { return }
    details[container.number].keyReader = UInt32(truncatingIfNeeded: keyReaders.count)
    keyReaders.append(keyReader)
  }

  private mutating func add(
    _ kind: Node.Kind, at range: Range<Int>, contents: Range<Int>, form: Node.Form
  ) -> Slot {
    details.append(
      Detail(
        end: UInt32(truncatingIfNeeded: range.upperBound),
        first: UInt32(truncatingIfNeeded: contents.lowerBound),
        count: UInt32(truncatingIfNeeded: contents.count), form: form))
    return Slot(kind, start: range.lowerBound, number: details.count - 1, hasDetail: true)
  }

  // MARK: Reading

  func range(of slot: Slot) -> Range<Int> {
    Int(
      slot.start)..<(slot.hasDetail ? Int(details[slot.number].end) : Int(slot.start) + slot.number)
  }

  /// Where a scalar's value is: in `decoded` if it has a detail, and else in `text`.
  func valueRange(of slot: Slot) -> Range<Int> {
    if slot.hasDetail { return details[slot.number].contents }
    let quote = slot.isQuoted ? 1 : 0
    return Int(slot.start) + quote..<Int(slot.start) + slot.number - quote
  }

  /// A scalar's value.
  func bytes(of slot: Slot) -> ArraySlice<UInt8> {
    slot.hasDetail ? decoded[valueRange(of: slot)] : text[valueRange(of: slot)]
  }

  func children(of slot: Slot) -> ArraySlice<Slot> {
    chunks[Int(details[slot.number].chunk)][details[slot.number].contents]
  }

  func hasDuplicateKeys(_ slot: Slot) -> Bool { details[slot.number].hasDuplicateKeys }

  /// The same for values that are equal.
  func digest(of slot: Slot) -> UInt64 {
    switch slot.kind {
    case .array, .object: details[slot.number].digest
    case .null: 1
    case .number: Number.digest(of: slot.hasDetail ? decoded : text, in: valueRange(of: slot))
    default: (slot.hasDetail ? decoded : text).hash(of: valueRange(of: slot))
    }
  }
}

/// A container's digest. That of an object does not depend on the order of its keys, nor on members
/// that a later one overrides.
private struct Digest {
  private(set) var value: UInt64
  private(set) var hasDuplicateKeys: Bool = false

  init(of kind: Node.Kind, count: Int, digest: (Int) -> UInt64, areSame: (Int, Int) -> Bool) {
    value = UInt64(kind.rawValue)
    guard kind == .object else {
      for index in 0..<count { value = mix(value, digest(index)) }
      return
    }
    // A small object marks each key by one bit, and compares keys only if a bit comes twice.
    var marks: UInt64 = 0
    var table = count > 32 ? SymbolTable() : nil
    for index in stride(from: count - 2, through: 0, by: -2) {
      let key = digest(index)
      let first = table?.entry(for: index, hash: key) { areSame($0, index) }.firstItem
      let isOverridden =
        first.map { $0 != index }
        ?? (marks & 1 << (key & 63) != 0
          && stride(from: index + 2, to: count, by: 2).contains { areSame($0, index) })
      marks |= 1 << (key & 63)
      if isOverridden { hasDuplicateKeys = true } else { value &+= mix(key, digest(index + 1)) }
    }
  }
}
