/// What all the encoders of one tree share.
final class EncodingContext {
  enum Kind {
    case scalar
    case unordered(any UnorderedCollection.Type)
    case enumeration
    case other
  }

  let coding: Coding
  let names: KeyNames
  let hasLiterals: Bool
  var storage: TreeStorage = TreeStorage()
  /// Reflection is slow, so each type is looked at once.
  private var kinds: [ObjectIdentifier: Kind] = [:]

  init(_ coding: Coding) {
    self.coding = coding
    names = KeyNames(coding.options.keys)
    hasLiterals = coding.syntax.hasLiterals
  }

  func kind<Value>(of value: Value) -> Kind {
    if let known = kinds[ObjectIdentifier(Value.self)] { return known }
    let kind: Kind =
      if scalarTypes[ObjectIdentifier(Value.self)] != nil {
        .scalar
      } else if let type = Value.self as? any UnorderedCollection.Type {
        .unordered(type)
      } else {
        Mirror(reflecting: value).displayStyle == .enum ? .enumeration : .other
      }
    kinds[ObjectIdentifier(Value.self)] = kind
    return kind
  }

  /// Puts entries of `width` slots each in an order that is the same in every process.
  func sorted(_ slots: [Slot], width: Int) -> [Slot] {
    func text(of slot: Slot) -> ArraySlice<UInt8> {
      guard slot.kind == .array || slot.kind == .object else { return storage.bytes(of: slot) }
      return storage.children(of: slot).flatMap { text(of: $0) + [0] }[...]
    }
    return stride(from: 0, through: slots.count - width, by: width).map {
      (start: $0, key: text(of: slots[$0]))
    }
    .sorted { $0.key.lexicographicallyPrecedes($1.key) }.flatMap {
      slots[$0.start..<$0.start + width]
    }
  }
}

/// A collection that may encode as an array, in an order that differs from process to process.
protocol UnorderedCollection {
  /// The type that tells one entry from another.
  static var keyType: any Codable.Type { get }
  static var form: Node.Form { get }
}

extension UnorderedCollection {
  static func keyReader(_ coding: Coding) -> Node.KeyReader {
    // The type is part of a Sendable value, whose coding already runs on any thread.
    nonisolated(unsafe) let keyType = keyType
    return { written in
      guard let key = try? coding.value(of: keyType, from: written)
      else { return nil }
      return try? coding.node(for: key)
    }
  }
}

extension Set: UnorderedCollection where Element: Codable {
  static var keyType: any Codable.Type { Element.self }
  static var form: Node.Form { .set }
}

extension Dictionary: UnorderedCollection where Key: Codable {
  static var keyType: any Codable.Type { Key.self }
  static var form: Node.Form { .pairs }
}
