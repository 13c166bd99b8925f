import DocwatchMerge
import FoundationEssentials

/// What a preferences file holds: the values, and the entries that could not be used.
package struct PreferencesFile<Values: Codable & Equatable & Sendable>: Equatable, Sendable {
  package struct Mistake: Equatable, Sendable {
    let key: [PathStep]
    package let problem: String
  }

  package var values: Values
  package var mistakes: [Mistake] = []

  package init(_ values: Values) {
    self.values = values
  }
}

/// A format that reads and writes only its own part of a file, so that several types can have the
/// file open at once.
package protocol PartialFormat {}

/// A keyed file that holds only what differs from the defaults, and in which one bad value spoils only its
/// own key.
package final class PreferencesFormat<Values: Codable & Equatable & Sendable>: PartlyReadFormat,
  PartialFormat
{
  package typealias File = PreferencesFile<Values>

  private let keyed: KeyedFormat<Values>

  /// A file without the defaults has to be read with them, whatever the format's options say.
  package init(_ format: KeyedFormat<Values>, defaults: Values) {
    var options = format.coding.options
    options.missingKeys = .useDefaults
    keyed = KeyedFormat(format.coding.syntax, options: options).withDefault(defaults)
  }

  package func decode(_ data: Data) throws -> File {
    try file(in: keyed.document(data))
  }

  private func file(in document: KeyedDocument) throws -> File {
    if let values = try? keyed.value(in: document) { return File(values) }
    guard let root = try keyed.coding.migratedValue(of: document), root.members != nil else {
      return File(try keyed.value(in: document))
    }
    let mistakes = mistakes(in: root, at: [], of: document)
    let usable = mistakes.reduce(root) { $0.removing($1.key[...]) }
    var file = File(try keyed.value(of: usable, in: document))
    file.mistakes = mistakes
    return file
  }

  /// Tries each entry on its own, with the defaults for all the others.
  private func mistakes(in node: Node, at path: [PathStep], of document: KeyedDocument)
    -> [File.Mistake]
  {
    (node.members.map(Array.init) ?? []).flatMap { member -> [File.Mistake] in
      let key = path + [.key(member.key.text)]
      let alone = Node(members: [member]).nested(under: path.map { [$0].text })
      do {
        _ = try keyed.value(of: alone, in: document)
        return []
      } catch {
        let isGroup = keyed.defaults?[key]?.form == .record && member.value.members != nil
        let inner = isGroup ? mistakes(in: member.value, at: key, of: document) : []
        return inner.isEmpty ? [File.Mistake(key: key, problem: "\(error)")] : inner
      }
    }
  }

  package func encode(_ file: File) throws -> Data {
    try encode(file, replacing: Data())
  }

  package func encode(_ file: File, replacing original: Data) throws -> Data {
    try keyed.editing(original) { document in
      let before = try self.file(in: document)
      let (old, new) = (try keyed.stored(before.values), try keyed.stored(file.values))
      let defaults = try keyed.defaults?.stored(in: keyed.coding.syntax)
      guard let root = document.resolved else {
        return try document.text(changing: nil, to: new.differences(from: defaults))
      }
      let dismissed = before.mistakes.map(\.key).filter { key in
        old[key] == new[key] && !file.mistakes.contains { $0.key == key }
      }
      if old == new, dismissed.isEmpty { return nil }
      let cleared = dismissed.reduce(root) { $0.removing($1[...]) }
      let rest = try keyed.coding.syntax.read(Revision(of: document, from: nil, to: cleared).text())
      let target = new.withoutResets(since: old, to: defaults, written: cleared)
      // YAML with its last key removed has no value at all.
      guard rest.root != nil else {
        return try rest.text(changing: nil, to: new.differences(from: defaults))
      }
      return try Revision(of: rest, from: old, to: target).text()
    }
  }

  package func merge(base: File, mine: File, theirs: File) -> MergeResult<File> {
    let merged = keyed.merge(base: base.values, mine: mine.values, theirs: theirs.values)
    var file = changing(theirs, to: merged.value)
    let isKnown: (File.Mistake) -> Bool = { new in base.mistakes.contains { $0.key == new.key } }
    // A value that is being typed into the file is an edit too, even if it is not usable yet.
    let overwrites = theirs.mistakes.contains { !isKnown($0) && !file.mistakes.contains($0) }
    file.mistakes.removeAll { old in isKnown(old) && !mine.mistakes.contains { $0.key == old.key } }
    return MergeResult(file, hasConflict: merged.hasConflict || overwrites)
  }

  /// The file with new values. A key that gets a new value is a mistake no more.
  package func changing(_ file: File, to values: Values) -> File {
    var changed = File(values)
    guard !file.mistakes.isEmpty else { return changed }
    let (old, new) = (try? keyed.node(for: file.values), try? keyed.node(for: values))
    changed.mistakes = file.mistakes.filter { old?[$0.key] == new?[$0.key] }
    return changed
  }

  /// The top-level keys whose values differ.
  package func keys(changedFrom old: Values, to new: Values) -> Set<String> {
    let sides = [old, new].map { try? keyed.node(for: $0).members }
    let keys = sides.flatMap { $0?.map(\.key.bytes) ?? [] }
    return Set(
      keys.filter { sides[0]?[$0] != sides[1]?[$0] }.map { String(decoding: $0, as: UTF8.self) })
  }

  package var keepsUnknownContent: Bool { true }
  package var syntaxName: String { keyed.syntaxName }
  package func warnings(for data: Data) -> [FormatError] { keyed.warnings(for: data) }

  package func saveErasesEdit(from base: Data?, to edited: Data, with file: File) -> Bool {
    keyed.saveErasesEdit(from: base, to: edited, with: file.values)
  }

  package func isSame(_ left: File, _ right: File) -> Bool {
    left.mistakes == right.mistakes && keyed.isSame(left.values, right.values)
  }
}

extension Node {
  /// A group that this empties goes too.
  fileprivate func removing(_ path: ArraySlice<PathStep>) -> Node {
    mapMembers { key, value in
      guard case .key(let name)? = path.first, key.elementsEqual(name.utf8) else { return value }
      let rest = value.removing(path.dropFirst())
      return path.count == 1 || rest.members?.isEmpty == true ? nil : rest
    }
  }

  /// Of a struct, the fields that are not at their defaults.
  fileprivate func differences(from defaults: Node?) -> Node {
    guard form == .record, let defaults = defaults?.members else { return self }
    return mapMembers { key, value in
      value == defaults[key] ? nil : value.differences(from: defaults[key])
    }
  }

  /// Without the fields that have gone back to their defaults, so that a save removes them.
  fileprivate func withoutResets(since old: Node, to defaults: Node?, written: Node)
    -> Node
  {
    mapMembers { key, value in
      let (before, fallback) = (old.members?[key], defaults?.members?[key])
      guard value != before else { return value }
      guard value.form == .record, let before, let group = written.members?[key],
        let entries = group.members
      else {
        return value == fallback ? nil : value
      }
      let rest = value.withoutResets(since: before, to: fallback, written: group)
      let isEmptied = entries.allSatisfy {
        before.members?[$0.key.bytes] != nil && rest.members?[$0.key.bytes] == nil
      }
      return value == fallback && isEmptied ? nil : rest
    }
  }
}
