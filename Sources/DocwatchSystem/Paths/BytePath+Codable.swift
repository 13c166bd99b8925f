/// A string, or an array of bytes for a path that is not UTF-8.
extension BytePath: Codable {
  package init(from decoder: any Decoder) throws {
    let container = try decoder.singleValueContainer()
    self =
      try (try? container.decode(String.self)).map { BytePath($0) }
      ?? BytePath(container.decode([UInt8].self))
  }

  package func encode(to encoder: any Encoder) throws {
    var container = encoder.singleValueContainer()
    guard let text = String(validating: bytes, as: UTF8.self) else {
      return try container.encode(bytes)
    }
    try container.encode(text)
  }
}
