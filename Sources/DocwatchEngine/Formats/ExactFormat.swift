import DocwatchSystem
import FoundationEssentials

/// A built-in format. It keeps all that a file holds besides the value, and knows best when two
/// values would be saved alike.
protocol ExactFormat<Value>: DocumentFormat {
  func isSame(_ left: Value, _ right: Value) -> Bool
}

/// A format that reads and writes only its own part of a file, so that several types can have the
/// file open at once.
protocol PartialFormat {}

extension TextFormat: ExactFormat {
  func isSame(_ left: String, _ right: String) -> Bool { left.hasSameBytes(as: right) }
}

extension DataFormat: ExactFormat {
  func isSame(_ left: Data, _ right: Data) -> Bool { left == right }
}

extension JSONFormat: ExactFormat {
  func isSame(_ left: Value, _ right: Value) -> Bool { encodesAlike(left, right) }
}

extension DocumentFormat {
  func encodesAlike(_ left: Value, _ right: Value) -> Bool {
    areCopies(left, right) || (left == right && haveSameEncoding(left, right))
  }

  @inline(never) private func haveSameEncoding(_ left: Value, _ right: Value) -> Bool {
    let encoded = try? encode(left)
    // An encoder that writes the time, say, differs even from itself, and so tells nothing.
    return encoded == (try? encode(right)) || encoded != (try? encode(left))
  }
}
