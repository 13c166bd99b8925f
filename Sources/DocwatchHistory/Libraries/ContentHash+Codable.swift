import FoundationEssentials

/// As 64 hexadecimal digits.
extension ContentHash: Codable {
  package init(from decoder: any Decoder) throws {
    let container = try decoder.singleValueContainer()
    let digits = try container.decode(String.self).compactMap {
      $0.isASCII ? $0.hexDigitValue : nil
    }
    guard digits.count == 64 else {
      throw DecodingError.dataCorruptedError(in: container, debugDescription: "This is no hash.")
    }
    self.init(
      stored: Data(stride(from: 0, to: 64, by: 2).map { UInt8(digits[$0] << 4 | digits[$0 + 1]) }))
  }

  package func encode(to encoder: any Encoder) throws {
    var container = encoder.singleValueContainer()
    try container.encode(description)
  }
}
