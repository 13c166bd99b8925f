import DocwatchMerge

/// What all the encoders of one tree share.
final class EncodingContext {
  enum Kind {
    case scalar
    case unordered(any UnorderedCollection.Type)
    case enumeration
    case other
  }

  let maximumDepth: Int
  /// Reflection is slow, so each type is looked at once.
  private var kinds: [ObjectIdentifier: Kind] = [:]

  init(maximumDepth: Int) {
    self.maximumDepth = maximumDepth
  }

  func kind<Value>(of value: Value) -> Kind {
    if let known = kinds[ObjectIdentifier(Value.self)] { return known }
    let kind: Kind =
      if Value.self is any JSONScalar.Type {
        .scalar
      } else if let type = Value.self as? any UnorderedCollection.Type {
        .unordered(type)
      } else {
        Mirror(reflecting: value).displayStyle == .enum ? .enumeration : .other
      }
    kinds[ObjectIdentifier(Value.self)] = kind
    return kind
  }
}

/// A collection that may encode as an array, in an order that differs from process to process.
protocol UnorderedCollection {
  /// The type that tells one entry from another.
  static var keyType: any Codable.Type { get }
  /// How many elements of the array make one entry.
  static var width: Int { get }
}

extension UnorderedCollection {
  static func sorted(_ array: JSONNode) -> JSONNode {
    let entries = array.entries(of: width).map { (name: $0.key.compactText, entry: $0) }
      .sorted { $0.name.lexicographicallyPrecedes($1.name) }
    // The type is part of a Sendable value, whose coding already runs on any thread.
    nonisolated(unsafe) let keyType = keyType
    let shape = JSONNode.Shape.unordered(width: width) { written in
      guard let key = try? NodeDecoder.value(of: keyType, from: written, defaults: nil)
      else { return nil }
      return try? NodeEncoder.node(for: key, maximumDepth: JSONDocument.greatestDepth)
    }
    let elements = entries.flatMap { [$0.entry.key, $0.entry.value].prefix(width) }
    return JSONNode(.array(elements), shape: shape)
  }
}

extension Set: UnorderedCollection where Element: Codable {
  static var keyType: any Codable.Type { Element.self }
  static var width: Int { 1 }
}

extension Dictionary: UnorderedCollection where Key: Codable {
  static var keyType: any Codable.Type { Key.self }
  static var width: Int { 2 }
}
