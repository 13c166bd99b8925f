import DocwatchSystem

/// Which keys a type has asked for while it was decoded. For one thread.
final class KeyUsage {
  /// What is known of one object in the tree.
  final class Object {
    fileprivate var fixedKeyTypes: [any CodingKey.Type] = []
    /// The keys that were asked for, by their names in the file.
    private(set) var asked: [String: any CodingKey] = [:]

    /// Whether it is read as a struct or an enum, and not as a dictionary.
    var hasFixedKeys: Bool { !fixedKeyTypes.isEmpty }

    /// The file's name for each property. A coding key is an enum case that is named after its property,
    /// whatever string it stands for.
    var keysOfProperties: [String: String] {
      let pairs = asked.map { name, key in (key.caseName ?? key.stringValue, name) }
      return Dictionary(pairs) { first, _ in first }
    }

    func note(_ key: any CodingKey, named name: String) {
      asked[name] = key
    }
  }

  /// Each warning costs a count of the lines before it.
  private static let mostReported: Int = 50

  let names: KeyNames
  private(set) var objects: [[PathStep]: Object] = [:]

  init(_ spelling: CodingOptions.Keys) {
    names = KeyNames(spelling)
  }

  func open<Key: CodingKey>(at path: CodingPath, keyedBy type: Key.Type) -> Object {
    let steps = names.path(of: path.keys)
    let object = objects[steps] ?? Object()
    objects[steps] = object
    if names.areFixed(type) { object.fixedKeyTypes.append(type) }
    return object
  }

  /// The name of the object's key that has these words, however they are joined and capitalised.
  func name(for words: [String], in object: Object) -> String? {
    let letters = words.joined()
    if let asked = object.asked.keys.filter({ $0.lowercaseWords.joined() == letters }).min() {
      return asked
    }
    let declarations = CodingOptions.Keys.declarations(of: words)
    return object.fixedKeyTypes.lazy
      .compactMap { type in declarations.lazy.compactMap(type.init(stringValue:)).first }.first
      .map { names.name(of: $0) }
  }

  /// An error for each key of `written` that the type neither asked for nor declares, without its line.
  func unknownKeys(in written: Node) -> [FormatError] {
    var errors: [FormatError] = []
    func search(_ node: Node, at path: [PathStep]) {
      let object = objects[path]
      for position in 0..<node.entryCount where errors.count < Self.mostReported {
        let (step, value) = (node.step(at: position), node.entry(at: position).value)
        if let object, case .key(let name) = step, !isKnown(name, in: object) {
          let nearest =
            self.name(for: name.lowercaseWords, in: object)
            ?? name.closest(in: object.asked.keys.sorted())
          // `password hunter2` lacks its sign, and a line of Base64 can end in one.
          let mayBeValue =
            value.isNil || value.bytes.elementsEqual("=".utf8)
            || name.contains { " :".contains($0) }
          errors.append(.unknownKey(at: path + [step], nearest: nearest, mayBeValue: mayBeValue))
        } else if value.isContainer {
          search(value, at: path + [step])
        }
      }
    }
    search(written, at: [])
    return errors
  }

  private func isKnown(_ name: String, in object: Object) -> Bool {
    func isDeclared<Key: CodingKey>(by type: Key.Type) -> Bool {
      names.key(named: name, of: type) != nil
    }
    return object.asked[name] != nil || object.fixedKeyTypes.contains { isDeclared(by: $0) }
  }
}

extension CodingKey {
  /// Nil if it is no enum. `Mirror` names only cases with values, and `description` is the key's own.
  fileprivate var caseName: String? { nameOfEnumCase(self).map { String(cString: $0) } }
}

/// The runtime's function behind `print` of an enum.
@_silgen_name("swift_EnumCaseName")
private func nameOfEnumCase<Value>(_ value: Value) -> UnsafePointer<CChar>?
