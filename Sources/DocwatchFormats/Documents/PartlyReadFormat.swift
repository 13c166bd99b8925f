import FoundationEssentials

/// A format whose files can hold keys that the value's type does not know.
package protocol PartlyReadFormat<Value>: DocumentFormat {
  /// The name of its syntax.
  var syntaxName: String { get }

  /// Those keys of a file that decodes, if the app has asked to be warned of them.
  func warnings(for data: Data) -> [FormatError]

  /// Whether saving `value` over `edited` would erase another program's change, since `base`, of an
  /// unknown key or a comment. The app has removed a card, say, and the other has changed its `colour`.
  func saveErasesEdit(from base: Data?, to edited: Data, with value: Value) -> Bool
}

extension KeyedFormat: PartlyReadFormat {
  package var syntaxName: String { coding.syntax.name }

  package func warnings(for data: Data) -> [FormatError] {
    guard coding.options.unknownKeys == .warn, let document = try? document(data),
      let root = try? coding.migratedValue(of: document)
    else { return [] }
    let usage = KeyUsage(coding.options.keys)
    _ = try? value(of: root, usage: usage)
    return usage.unknownKeys(in: root).map { $0.located(in: document, root: root) }
  }

  package func saveErasesEdit(from base: Data?, to edited: Data, with value: Value) -> Bool {
    guard let file = try? coding.migrated(document(edited)), let new = try? stored(value) else {
      return false
    }
    let revision = Revision(of: file, from: understoodValue(of: file, differingFrom: new), to: new)
    let dropped = revision.droppedUnknownValues
    let kept = file.notes.isEmpty ? nil : try? coding.syntax.read(revision.text()).noteCounts
    let lostNotes = kept.map { kept in file.noteCounts.filter { $1 > kept[$0] ?? 0 } } ?? [:]
    if dropped.isEmpty, lostNotes.isEmpty { return false }
    guard let before = try? coding.migrated(document(base ?? Data())) else { return true }
    let oldNotes = before.noteCounts
    let digests = Set(dropped.flatMap { [$0.value.digest, $0.container.digest] })
    let counts = [before, file].map { $0.resolved?.counts(of: digests) ?? [:] }
    // A value is new if the file has it more often than before. Its container tells it from an equal one.
    func isNew(_ node: Node) -> Bool { counts[1][node.digest] ?? 0 > counts[0][node.digest] ?? 0 }
    return lostNotes.contains { $1 > oldNotes[$0] ?? 0 }
      || dropped.contains { isNew($0.value) && isNew($0.container) }
  }
}

extension KeyedDocument {
  fileprivate var noteCounts: [ArraySlice<UInt8>: Int] {
    Dictionary(notes.map { (text[$0], 1) }, uniquingKeysWith: +)
  }
}

extension Node {
  /// How many of the values in it have each of these digests.
  fileprivate func counts(of digests: Set<UInt64>) -> [UInt64: Int] {
    var counts: [UInt64: Int] = [:]
    func search(_ node: Node) {
      if digests.contains(node.digest) { counts[node.digest, default: 0] += 1 }
      node.children.forEach(search)
    }
    search(self)
    return counts
  }
}
