import DocwatchMerge
import FoundationEssentials

/// A type that is written as one JSON string, number or Boolean, whatever its own coding does.
protocol JSONScalar {
  /// What an error says was expected.
  static var expectation: String { get }
  init?(json: JSONNode.Content)
  /// Nil if JSON cannot hold the value.
  var json: JSONNode.Content? { get }
}

extension JSONNode.Content {
  fileprivate init(text: String) { self = .string(Array(text.utf8)) }

  fileprivate var text: String? {
    if case .string(let bytes) = self { String(decoding: bytes, as: UTF8.self) } else { nil }
  }

  fileprivate var number: JSONNumber? {
    if case .number(let number) = self { number } else { nil }
  }
}

extension JSONScalar where Self: FixedWidthInteger {
  static var expectation: String { "a whole number that fits \(Self.self)" }
  var json: JSONNode.Content? { .number(JSONNumber(String(self))) }

  init?(json: JSONNode.Content) {
    guard let value = json.number?.integer(as: Self.self) else { return nil }
    self = value
  }
}

extension JSONScalar where Self: BinaryFloatingPoint & LosslessStringConvertible {
  static var expectation: String { "a number that fits \(Self.self)" }

  var json: JSONNode.Content? {
    let text = description
    return isFinite
      ? .number(JSONNumber(text.hasSuffix(".0") ? String(text.dropLast(2)) : text)) : nil
  }

  init?(json: JSONNode.Content) {
    guard let number = json.number, let value = Self(number.spelling), value.isFinite
    else { return nil }
    self = value
  }
}

extension Int: JSONScalar {}
extension Int8: JSONScalar {}
extension Int16: JSONScalar {}
extension Int32: JSONScalar {}
extension Int64: JSONScalar {}
extension Int128: JSONScalar {}
extension UInt: JSONScalar {}
extension UInt8: JSONScalar {}
extension UInt16: JSONScalar {}
extension UInt32: JSONScalar {}
extension UInt64: JSONScalar {}
extension UInt128: JSONScalar {}
extension Float: JSONScalar {}
extension Double: JSONScalar {}

extension Bool: JSONScalar {
  static var expectation: String { "true or false" }
  var json: JSONNode.Content? { .bool(self) }

  init?(json: JSONNode.Content) {
    guard case .bool(let value) = json else { return nil }
    self = value
  }
}

extension String: JSONScalar {
  static var expectation: String { "a string" }
  var json: JSONNode.Content? { JSONNode.Content(text: self) }

  init?(json: JSONNode.Content) {
    guard let text = json.text else { return nil }
    self = text
  }
}

extension Decimal: JSONScalar {
  static var expectation: String { "a number that fits Decimal" }
  var json: JSONNode.Content? { isNaN ? nil : .number(JSONNumber(description)) }

  init?(json: JSONNode.Content) {
    guard let number = json.number else { return nil }
    self.init(string: number.spelling)
  }
}

extension Date: JSONScalar {
  static var expectation: String { "an ISO 8601 date such as 2026-01-05T10:00:00Z" }
  var json: JSONNode.Content? { iso8601Text.map(JSONNode.Content.init(text:)) }

  init?(json: JSONNode.Content) {
    guard case .string(let bytes) = json else { return nil }
    self.init(iso8601: bytes)
  }
}

extension Data: JSONScalar {
  static var expectation: String { "a Base64 string" }
  var json: JSONNode.Content? { JSONNode.Content(text: base64EncodedString()) }

  init?(json: JSONNode.Content) {
    guard let text = json.text else { return nil }
    self.init(base64Encoded: text)
  }
}

extension URL: JSONScalar {
  static var expectation: String { "a URL" }
  var json: JSONNode.Content? { JSONNode.Content(text: absoluteString) }

  init?(json: JSONNode.Content) {
    guard let text = json.text else { return nil }
    self.init(string: text)
  }
}
