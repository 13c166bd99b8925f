/// The bridge between Swift values and trees, for one syntax and one set of options.
final class Coding: Sendable {
  let syntax: any KeyedSyntax
  let options: CodingOptions
  let maximumDepth: Int
  /// As the file spells them.
  let identityKeys: [Members.Key]
  /// By their types.
  let elementDefaults: [ObjectIdentifier: Node]

  init(_ syntax: any KeyedSyntax, options: CodingOptions) {
    self.syntax = syntax
    self.options = options
    maximumDepth = (syntax as? JSONSyntax)?.maximumDepth ?? KeyedDocument.defaultDepth
    identityKeys = (options.identityKey == "id" ? ["id"] : [options.identityKey, "id"]).map {
      ArraySlice(options.keys.spelling(of: $0).utf8)
    }
    guard !options.elementDefaults.isEmpty else {
      elementDefaults = [:]
      return
    }
    var others = options
    others.elementDefaults = []
    let plain = Coding(syntax, options: others)
    elementDefaults = options.elementDefaults.reduce(into: [:]) { table, element in
      // Elements that took their identity from one default would all be the same one.
      table[ObjectIdentifier(type(of: element))] = try? plain.node(for: element)
        .withoutIdentity
    }
  }

  /// A field that is nil becomes a null where it would otherwise be read as its default.
  func node(for value: some Encodable, defaults: Node? = nil) throws -> Node {
    try NodeEncoder.node(for: value, defaults: defaults, in: EncodingContext(self))
  }

  /// `defaults` gives the fields that a struct lacks. `usage` is told which keys were asked for.
  func value<Value: Decodable>(
    of type: Value.Type, from node: Node, defaults: Node? = nil, usage: KeyUsage? = nil
  ) throws -> Value {
    let context = DecodingContext(coding: self, usage: usage)
    return try NodeDecoder(node: node, defaults: defaults, path: .root, context: context)
      .decode(type)
  }

  func defaults(forElement type: Any.Type) -> Node? {
    elementDefaults.isEmpty ? nil : elementDefaults[ObjectIdentifier(type)]
  }
}
