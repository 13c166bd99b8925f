import DocwatchSystem

/// A format that can tell apart values which `==` cannot: Swift equates the NFC and NFD spellings
/// of a string, and many types compare their `id` alone. Skipping such a change would lose an edit.
protocol ExactFormat<Value>: DocumentFormat {
  func isSame(_ left: Value, _ right: Value) -> Bool
}

/// A format that reads and writes only its own part of a file, so that several types can have the
/// file open at once.
protocol PartialFormat {}

extension TextFormat: ExactFormat {
  func isSame(_ left: String, _ right: String) -> Bool { left.hasSameBytes(as: right) }
}

extension JSONFormat: ExactFormat {
  func isSame(_ left: Value, _ right: Value) -> Bool {
    areCopies(left, right) || (left == right && haveSameEncoding(left, right))
  }

  @inline(never) private func haveSameEncoding(_ left: Value, _ right: Value) -> Bool {
    (try? encode(left)) == (try? encode(right))
  }
}
