import DocwatchSystem
import FoundationEssentials

/// What one layer of a configuration holds at some moment.
package enum LayerContent: Sendable {
  case file(BytePath, Data)
  /// The variables whose names start with `prefix`.
  case variables([String: String], prefix: String)
}

/// The value that a list of layers gives together, and where each part of it comes from.
package struct LayerStack<Value: Codable & Equatable & Sendable>: Sendable {
  /// A file or one variable.
  private struct Layer {
    let name: BytePath
    let root: Node
    /// Nil for a variable.
    let document: KeyedDocument?
  }

  package let value: Value
  package private(set) var warnings: [DocwatchError] = []
  private let layers: [Layer]
  /// All the layers in one, without the defaults.
  private let written: Node
  /// The value's own tree.
  private let encoded: Node?
  /// For each struct, the key of each of its properties.
  private let keys: [[PathStep]: [String: String]]

  /// `contents` go from the lowest layer to the highest, and `format` has the default value.
  package init(_ contents: [LayerContent], format: KeyedFormat<Value>) throws(DocwatchError) {
    var (layers, written) = ([Layer](), Node(members: []))
    var unknown: [DocwatchError] = []
    func add(_ layer: Layer) {
      layers.append(layer)
      written = layer.root.laid(over: written, like: format.defaults)
    }
    for content in contents {
      switch content {
      case .file(let path, let data):
        do {
          let document = try format.document(data)
          guard let root = try format.coding.migratedValue(of: document) else { continue }
          add(Layer(name: path, root: root, document: document))
        } catch {
          throw DocwatchError(.undecodable, cannot: "read", path, "\(error)", cause: error)
        }
      case .variables(let variables, let prefix):
        // One variable can complete a table, and so let the type reach the key of another.
        var (rest, count) = (variables.sorted { $0.key < $1.key }, 0)
        while count != rest.count {
          count = rest.count
          rest.removeAll { name, text in
            let words = name.dropFirst(prefix.count).lowercaseWords
            guard let keys = format.keys(named: words, in: written) else { return false }
            let root = Node(untyped: text.utf8).nested(under: keys)
            add(Layer(name: BytePath(name), root: root, document: nil))
            return true
          }
        }
        unknown += rest.map {
          DocwatchError(.unknownKey, cannot: "use", BytePath($0.key), "it names no known key")
        }
      }
    }

    let usage = KeyUsage(format.coding.options.keys)
    do {
      let own = layers.isEmpty ? format.defaultValue : nil
      let root =
        try own.map(format.node) ?? written.laid(over: format.defaults, like: format.defaults)
      value = try format.value(of: root, usage: usage)
    } catch {
      throw Self.failure(error, in: layers, code: .undecodable)
    }
    if format.coding.options.unknownKeys != .keep {
      warnings =
        usage.unknownKeys(in: written).map { Self.failure($0, in: layers, code: .unknownKey) }
        + unknown
    }
    if format.coding.options.unknownKeys == .refuse, let first = warnings.first { throw first }
    self.layers = layers
    self.written = written
    encoded = try? format.coding.node(for: value)
    keys = usage.objects.mapValues(\.keysOfProperties)
  }

  /// The keys whose values differ. A list counts as one value.
  package func changedKeys(since old: LayerStack) -> [[PathStep]] {
    encoded?.paths(differingFrom: old.encoded) ?? []
  }

  package func source(of keyPath: PartialKeyPath<Value>) -> ConfigSource {
    // Such as `\Config.tls?.port`. Swift has no other way to tell a key path's names.
    let properties = keyPath.debugDescription.dropFirst("\\\(Value.self)".count).split {
      ".?!".contains($0)
    }
    var path: [PathStep] = []
    for property in properties {
      // Within a list or a scalar all has one source.
      guard let known = keys[path] else { break }
      guard let key = known[String(property)] else { return .unknown }
      path.append(.key(key))
    }
    return source(at: path)
  }

  package func source(ofKey key: String) -> ConfigSource {
    guard let trail = try? Trail(ValuePath(key), from: encoded), trail.value != nil else {
      return .unknown
    }
    return source(at: trail.steps.upToList)
  }

  package func source(at path: [PathStep]) -> ConfigSource {
    guard written[path] != nil, let layer = layers.last(where: { $0.root[path] != nil }) else {
      return .defaults
    }
    guard let document = layer.document else { return .variable(name: layer.name.text) }
    let offset = document.offset(of: path, in: layer.root, atKey: true)
    return .file(path: layer.name.text, line: document.text.lineAndColumn(at: offset).line)
  }

  /// Blames the highest of the layers that reach furthest along the error's path.
  private static func failure(_ error: any Error, in layers: [Layer], code: DocwatchError.Code)
    -> DocwatchError
  {
    let table = (error as? FormatError)?.path.upToList ?? []
    let layer = layers.reversed().max {
      $0.root.entries(along: table).count < $1.root.entries(along: table).count
    }
    var cause = error
    if let layer, let document = layer.document, let error = error as? FormatError {
      cause = error.located(in: document, root: layer.root)
    }
    return DocwatchError(
      code, cannot: code == .unknownKey ? "use all of" : "read", layer?.name ?? "the defaults",
      "\(cause)", cause: cause)
  }
}

extension [PathStep] {
  /// All that is in a list comes from one layer.
  fileprivate var upToList: [PathStep] {
    Array(prefix { if case .key = $0 { true } else { false } })
  }
}

extension Node {
  /// Tables merge by key, and any other value replaces what is below it. `model` is the default value,
  /// which tells where a table is one case of an enum.
  func laid(over lower: Node?, like model: Node?) -> Node {
    if isLeftBlank, let lower, lower.kind == .object { return lower }
    guard let members, let below = lower?.members,
      model?.form != .choice || members.allSatisfy({ below[$0.key.bytes] != nil })
    else { return self }
    let models = model?.members
    let own = members.map { key, value in
      (key, value.laid(over: below[key.bytes], like: models?[key.bytes]))
    }
    return Node(members: below.filter { members[$0.key.bytes] == nil } + own)
  }
}
