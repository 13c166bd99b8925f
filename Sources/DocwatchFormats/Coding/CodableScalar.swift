import DocwatchMerge
import FoundationEssentials

/// A type that is written as one string, number or Boolean, whatever its own coding does.
protocol CodableScalar {
  /// What an error says was expected.
  static var expectation: String { get }
  static var kind: Node.Kind { get }
  init?(node: Node)
  /// Nil if the value cannot be written.
  func slot(in storage: inout TreeStorage) -> Slot?
}

/// Looking a type up here is several times faster than asking whether it conforms.
let scalarTypes: [ObjectIdentifier: any (CodableScalar & Sendable).Type] = {
  let types: [any (CodableScalar & Sendable).Type] = [
    Int.self, Int8.self, Int16.self, Int32.self, Int64.self, Int128.self, UInt.self, UInt8.self,
    UInt16.self, UInt32.self, UInt64.self, UInt128.self, Float.self, Double.self, Bool.self,
    String.self, Decimal.self, Data.self, URL.self,
  ]
  return Dictionary(uniqueKeysWithValues: types.map { (ObjectIdentifier($0), $0) })
}()

extension Node {
  fileprivate func text(ifKindIs wanted: Kind) -> String? {
    kind == wanted ? text : nil
  }
}

extension CodableScalar where Self: FixedWidthInteger {
  static var expectation: String { "a whole number that fits \(Self.self)" }
  static var kind: Node.Kind { .number }
  func slot(in storage: inout TreeStorage) -> Slot? { storage.scalar(.number, String(self).utf8) }

  init?(node: Node) {
    guard node.kind == .number, let value: Self = Number.integer(node.bytes) else { return nil }
    self = value
  }
}

extension CodableScalar where Self: BinaryFloatingPoint & LosslessStringConvertible {
  static var expectation: String { "a number that fits \(Self.self)" }
  static var kind: Node.Kind { .number }

  /// Nil for NaN and infinity.
  var jsonText: String? {
    guard isFinite else { return nil }
    var text = description
    if text.hasSuffix(".0") { text.removeLast(2) }
    return text
  }

  func slot(in storage: inout TreeStorage) -> Slot? {
    jsonText.map { storage.scalar(.number, $0.utf8) }
  }

  /// For a syntax that has infinity, and tells `1.0` from `1`.
  func literalSlot(in storage: inout TreeStorage) -> Slot {
    storage.scalar(isFinite ? .number : .literal, (isNaN ? "nan" : description).utf8)
  }

  init?(node: Node) {
    guard node.kind == .number || node.kind == .literal, let value = Self(node.text),
      value.isFinite || node.kind == .literal
    else { return nil }
    self = value
  }
}

extension Int: CodableScalar {}
extension Int8: CodableScalar {}
extension Int16: CodableScalar {}
extension Int32: CodableScalar {}
extension Int64: CodableScalar {}
extension Int128: CodableScalar {}
extension UInt: CodableScalar {}
extension UInt8: CodableScalar {}
extension UInt16: CodableScalar {}
extension UInt32: CodableScalar {}
extension UInt64: CodableScalar {}
extension UInt128: CodableScalar {}
extension Float: CodableScalar {}
extension Double: CodableScalar {}

extension Bool: CodableScalar {
  static var expectation: String { "true or false" }
  static var kind: Node.Kind { .bool }
  func slot(in storage: inout TreeStorage) -> Slot? { storage.scalar(.bool, description.utf8) }

  init?(node: Node) {
    guard node.kind == .bool else { return nil }
    self = node.bytes.first == "t"
  }
}

extension String: CodableScalar {
  static var expectation: String { "a string" }
  static var kind: Node.Kind { .string }
  func slot(in storage: inout TreeStorage) -> Slot? { storage.scalar(.string, utf8) }

  init?(node: Node) {
    guard let text = node.text(ifKindIs: .string) else { return nil }
    self = text
  }
}

extension Decimal: CodableScalar {
  static var expectation: String { "a number that fits Decimal" }
  static var kind: Node.Kind { .number }
  func slot(in storage: inout TreeStorage) -> Slot? {
    isNaN ? nil : storage.scalar(.number, description.utf8)
  }

  init?(node: Node) {
    guard let text = node.text(ifKindIs: .number) else { return nil }
    self.init(string: text)
  }
}

extension Data: CodableScalar {
  static var expectation: String { "a Base64 string" }
  static var kind: Node.Kind { .string }
  func slot(in storage: inout TreeStorage) -> Slot? { base64EncodedString().slot(in: &storage) }

  init?(node: Node) {
    guard let text = node.text(ifKindIs: .string) else { return nil }
    self.init(base64Encoded: text)
  }
}

extension URL: CodableScalar {
  static var expectation: String { "a URL" }
  static var kind: Node.Kind { .string }
  func slot(in storage: inout TreeStorage) -> Slot? { absoluteString.slot(in: &storage) }

  init?(node: Node) {
    guard let text = node.text(ifKindIs: .string) else { return nil }
    self.init(string: text)
  }
}
