/// What a file calls each coding key. It remembers its answers, and is for one thread.
final class KeyNames {
  private let spelling: CodingOptions.Keys
  private let isAsDeclared: Bool
  private var fixedTypes: [ObjectIdentifier: Bool] = [:]
  private var names: [String: String] = [:]

  init(_ spelling: CodingOptions.Keys) {
    self.spelling = spelling
    isAsDeclared = spelling == .asDeclared
  }

  /// The key type of a dictionary, unlike that of a struct, accepts any name.
  func areFixed<Key: CodingKey>(_ keys: Key.Type) -> Bool {
    if let known = fixedTypes[ObjectIdentifier(keys)] { return known }
    let areFixed = Key(stringValue: "\u{0}") == nil && Key(intValue: .max) == nil
    fixedTypes[ObjectIdentifier(keys)] = areFixed
    return areFixed
  }

  func name<Key: CodingKey>(of key: Key) -> String {
    let declared = key.stringValue
    guard !isAsDeclared, areFixed(Key.self) else { return declared }
    if let known = names[declared] { return known }
    let name = spelling.spelling(of: declared)
    names[declared] = name
    return name
  }

  /// The key that has this name in the file.
  func key<Key: CodingKey>(named name: String, of type: Key.Type) -> Key? {
    guard !isAsDeclared, areFixed(type) else { return Key(stringValue: name) }
    return ([name] + CodingOptions.Keys.declarations(of: name.lowercaseWords)).lazy
      .compactMap(Key.init(stringValue:)).first { self.name(of: $0) == name }
  }

  func path(of keys: [any CodingKey]) -> [PathStep] {
    keys.map { key in (key as? IndexKey).map { .index($0.index) } ?? .key(name(of: key)) }
  }
}
