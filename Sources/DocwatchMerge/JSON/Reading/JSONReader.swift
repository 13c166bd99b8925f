/// Reads the structure of a JSON text in one pass.
struct JSONReader {
  let text: [UInt8]
  var offset: Int = 0
  private(set) var comments: [Range<Int>] = []
  private let maximumDepth: Int
  private var path: [JSONError.Step] = []

  init(text: [UInt8], maximumDepth: Int) {
    self.text = text
    self.maximumDepth = maximumDepth
  }

  var next: UInt8? { offset < text.count ? text[offset] : nil }

  mutating func readDocument() throws(JSONError) -> JSONNode? {
    try skipTrivia()
    guard next != nil else { return nil }
    let root = try readValue()
    try skipTrivia()
    guard next == nil else { throw failure("Expected nothing more after the JSON value") }
    return root
  }

  /// Moves past `character` if it comes next.
  mutating func take(_ character: Unicode.Scalar) -> Bool {
    guard offset < text.count, UInt32(text[offset]) == character.value else { return false }
    offset += 1
    return true
  }

  func failure(_ problem: String) -> JSONError {
    JSONError(problem, path: path, offset: offset, in: text)
  }

  func expected(_ what: String) -> JSONError {
    failure(next == nil ? "Expected \(what), but the file ends" : "Expected \(what)")
  }

  private mutating func readValue() throws(JSONError) -> JSONNode {
    let start = offset
    let content: JSONNode.Content
    if next == UInt8(ascii: "[") || next == UInt8(ascii: "{") {
      guard path.count < maximumDepth else {
        throw failure("The nesting is deeper than the limit of \(maximumDepth) levels")
      }
      offset += 1
      content = try text[start] == UInt8(ascii: "[") ? readArray() : readObject()
    } else {
      content = try readScalar()
    }
    return JSONNode(content, range: start..<offset)
  }

  private mutating func readArray() throws(JSONError) -> JSONNode.Content {
    var elements: [JSONNode] = []
    while try hasItem(before: "]", isFirst: elements.isEmpty) {
      path.append(.index(elements.count))
      elements.append(try readValue())
      path.removeLast()
    }
    return .array(elements)
  }

  private mutating func readObject() throws(JSONError) -> JSONNode.Content {
    var members: [JSONObject.Member] = []
    while try hasItem(before: "}", isFirst: members.isEmpty) {
      let start = offset
      guard take("\"") else { throw expected("a key in double quotes or '}'") }
      let key = try readRestOfString()
      path.append(.key(String(decoding: key, as: UTF8.self)))
      try skipTrivia()
      guard take(":") else { throw expected("':' after the key") }
      try skipTrivia()
      members.append(JSONObject.Member(key: key, value: try readValue(), start: start))
      path.removeLast()
    }
    return .object(JSONObject(members))
  }

  /// Moves to the next item of a container, or else past its end.
  private mutating func hasItem(before end: Unicode.Scalar, isFirst: Bool) throws(JSONError) -> Bool
  {
    try skipTrivia()
    if take(end) { return false }
    if isFirst { return true }
    guard take(",") else { throw expected("',' or '\(end)'") }
    try skipTrivia()
    return !take(end)
  }

  private mutating func skipTrivia() throws(JSONError) {
    while let byte = next {
      if byte.isWhitespace {
        offset += 1
      } else if byte == UInt8(ascii: "/") {
        guard let end = text.endOfComment(at: offset) else {
          throw failure("Expected a comment that starts with // or lies between /* and */")
        }
        comments.append(offset..<end)
        offset = end
      } else {
        return
      }
    }
  }
}

extension [UInt8] {
  /// The end of the comment that starts at `start`, before any line end; nil if there is none.
  func endOfComment(at start: Int) -> Int? {
    let (slash, star) = (UInt8(ascii: "/"), UInt8(ascii: "*"))
    guard start + 1 < count, self[start] == slash else { return nil }
    if self[start + 1] == slash { return self[start...].firstIndex(where: \.isLineEnd) ?? count }
    guard self[start + 1] == star else { return nil }
    return indices.dropFirst(start + 3).first { self[$0] == slash && self[$0 - 1] == star }
      .map { $0 + 1 }
  }
}
