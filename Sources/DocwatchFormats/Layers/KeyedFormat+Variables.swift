extension KeyedFormat {
  /// A longer name is taken for no key at all.
  private static var mostWords: Int { 32 }

  /// The keys that an environment variable's name stands for; nil if there are none.
  ///
  /// `DATABASE_MAX_CONNECTIONS` could be one key or three. The type knows, so it is made to decode each
  /// table on the way, which is put there if `written` lacks it. The longest name wins.
  func keys(named words: [String], in written: Node) -> [String]? {
    guard (1...Self.mostWords).contains(words.count) else { return nil }
    var (keys, rest) = ([String](), words[...])
    while let first = rest.first {
      guard let (table, usage) = table(at: keys, in: written) else { return nil }
      let known = (1...rest.count).reversed().lazy.compactMap { count in
        usage.name(for: Array(rest.prefix(count)), in: table).map { (name: $0, count: count) }
      }
      if let (name, count) = known.first {
        keys.append(name)
        rest.removeFirst(count)
      } else if table.hasFixedKeys {
        return nil
      } else if rest.count > 1, self.table(at: keys + [first], in: written) != nil {
        // A new entry of a dictionary of tables is named by one word.
        keys.append(rest.removeFirst())
      } else {
        return keys + [rest.joined(separator: "_")]
      }
    }
    return keys
  }

  /// Nil if the type reads no table there.
  private func table(at keys: [String], in written: Node) -> (KeyUsage.Object, KeyUsage)? {
    let probe = Node(members: []).nested(under: keys)
    // A bad value elsewhere would end the decoding early, and the variable may be there to replace it.
    let whole = defaults ?? defaultValue.flatMap { try? node(for: $0) }
    for root in [written.laid(over: whole, like: whole), whole] {
      let usage = KeyUsage(coding.options.keys)
      _ = try? value(of: probe.laid(over: root, like: nil), usage: usage)
      if let table = usage.objects[keys.map(PathStep.key)] { return (table, usage) }
    }
    return nil
  }
}
