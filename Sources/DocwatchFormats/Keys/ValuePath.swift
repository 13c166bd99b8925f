import DocwatchMerge

/// The place of one value in a keyed file, as a person writes it.
package struct ValuePath: Sendable {
  struct Step {
    /// A key of an object, or the position in an array.
    var name: [UInt8] = []
    /// Whether it was in brackets, and so can only be a position.
    var isIndex: Bool = false

    /// The position among `count` elements. `-` is the one after the last.
    func index(among count: Int) -> Int? {
      if name == [UInt8(ascii: "-")] { return count }
      guard !name.isEmpty, name.allSatisfy(\.isDigit) else { return nil }
      return Int(String(decoding: name, as: UTF8.self)) ?? .max
    }
  }

  let steps: [Step]
  /// The key as it was written; nil for a JSON Pointer, which has only one reading.
  let dottedText: [UInt8]?

  /// Reads a JSON Pointer if `text` starts with a slash, and else a path such as `items[0].title`.
  package init(_ text: String) throws(FormatError) {
    let bytes = Array(text.utf8)
    guard let first = bytes.first else { throw FormatError("The key is empty") }
    dottedText = first == UInt8(ascii: "/") ? nil : bytes
    steps = dottedText == nil ? try Self.steps(ofPointer: bytes) : Self.steps(ofPath: bytes)
    guard steps.count <= KeyedDocument.defaultDepth else {
      throw FormatError("The key has more than \(KeyedDocument.defaultDepth) parts")
    }
  }

  private static func steps(ofPointer text: [UInt8]) throws(FormatError) -> [Step] {
    var steps: [Step] = []
    var rest = text[...]
    while var byte = rest.popFirst() {
      if byte == UInt8(ascii: "/") {
        steps.append(Step())
        continue
      }
      if byte == UInt8(ascii: "~") {
        switch rest.popFirst() {
        case UInt8(ascii: "0"): break
        case UInt8(ascii: "1"): byte = UInt8(ascii: "/")
        default: throw FormatError("In a JSON Pointer, write ~0 for a tilde and ~1 for a slash")
        }
      }
      steps[steps.count - 1].name.append(byte)
    }
    return steps
  }

  private static func steps(ofPath text: [UInt8]) -> [Step] {
    var steps: [Step] = []
    var rest = text[...]
    repeat {
      var name: [UInt8] = []
      var indices = takeIndices(from: &rest)
      while indices.isEmpty, rest.first != UInt8(ascii: "."), let byte = rest.popFirst() {
        let isEscape = byte == UInt8(ascii: "\\") && rest.first.map(#".[/\"#.utf8.contains) == true
        name.append(isEscape ? rest.removeFirst() : byte)
        indices = takeIndices(from: &rest)
      }
      steps += (name.isEmpty && !indices.isEmpty ? [] : [Step(name: name)]) + indices
    } while rest.popFirst() != nil
    return steps
  }

  /// Takes `[0][1]` if that ends a part. Other brackets belong to a name, such as `[python]`.
  private static func takeIndices(from text: inout ArraySlice<UInt8>) -> [Step] {
    var (indices, rest) = ([Step](), text)
    while rest.first == UInt8(ascii: "["), let end = rest.firstIndex(of: UInt8(ascii: "]")) {
      let step = Step(name: Array(rest[..<end].dropFirst()), isIndex: true)
      guard step.index(among: 0) != nil else { return [] }
      indices.append(step)
      rest = rest[(end + 1)...]
    }
    guard rest.isEmpty || rest.first == UInt8(ascii: ".") else { return [] }
    text = rest
    return indices
  }
}
