import DocwatchMerge
import FoundationEssentials

/// What a preferences file holds: the values, and the entries that could not be used.
package struct PreferencesFile<Values: Codable & Equatable & Sendable>: Equatable, Sendable {
  package struct Mistake: Equatable, Sendable {
    let key: [Members.Key]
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

/// JSON that holds only what differs from the defaults, and in which one bad value spoils only its
/// own key.
package struct PreferencesFormat<Values: Codable & Equatable & Sendable>: DocumentFormat,
  PartialFormat
{
  package typealias File = PreferencesFile<Values>

  private let json: JSONFormat<Values>

  package init(defaults: Values) {
    json = JSONFormat().withDefault(defaults)
  }

  package func decode(_ data: Data) throws -> File {
    let document = try json.document(TextEncoding(of: data).decode([UInt8](data)))
    if let values = try? json.value(in: document) { return File(values) }
    guard let root = document.root, root.members != nil else {
      return File(try json.value(in: document))
    }
    let mistakes = mistakes(in: root, at: [], of: document)
    let usable = mistakes.reduce(root) { $0.removing($1.key[...]) }
    var file = File(try json.value(of: usable, in: document))
    file.mistakes = mistakes
    return file
  }

  /// Tries each entry on its own, with the defaults for all the others.
  private func mistakes(in node: Node, at path: [Members.Key], of document: KeyedDocument)
    -> [File.Mistake]
  {
    (node.members.map(Array.init) ?? []).flatMap { member -> [File.Mistake] in
      let key = path + [member.key.bytes]
      let alone = key.reversed().reduce(member.value) { value, name in
        Node(members: [(Node(.string, name), value)])
      }
      do {
        _ = try json.value(of: alone, in: document)
        return []
      } catch {
        let isGroup = json.defaults?[key]?.form == .record && member.value.members != nil
        let inner = isGroup ? mistakes(in: member.value, at: key, of: document) : []
        return inner.isEmpty ? [File.Mistake(key: key, problem: "\(error)")] : inner
      }
    }
  }

  package func encode(_ file: File) throws -> Data {
    try encode(file, replacing: Data())
  }

  package func encode(_ file: File, replacing original: Data) throws -> Data {
    let encoding = TextEncoding(of: original)
    let text = try encoding.decode([UInt8](original))
    var document = try json.document(text)
    let before = try decode(original)
    let (old, new) = (try json.node(for: before.values), try json.node(for: file.values))
    guard let root = document.root else {
      let fresh = try document.text(changing: nil, to: new.differences(from: json.defaults))
      return Data(encoding.encode(LineEnds.restore(fresh, from: text)))
    }
    let dismissed = before.mistakes.map(\.key).filter { key in
      old[key] == new[key] && !file.mistakes.contains { $0.key == key }
    }
    let cleared = dismissed.reduce(root) { $0.removing($1[...]) }
    document = try json.document(document.text(changing: root, to: cleared))
    let target = new.withoutResets(since: old, to: json.defaults, written: cleared)
    return Data(
      encoding.encode(LineEnds.restore(try document.text(changing: old, to: target), from: text)))
  }

  package func merge(base: File, mine: File, theirs: File) -> MergeResult<File> {
    let merged = json.merge(base: base.values, mine: mine.values, theirs: theirs.values)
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
    let (old, new) = (try? json.node(for: file.values), try? json.node(for: values))
    changed.mistakes = file.mistakes.filter { old?[$0.key] == new?[$0.key] }
    return changed
  }

  /// The top-level keys whose values differ.
  package func keys(changedFrom old: Values, to new: Values) -> Set<String> {
    let sides = [old, new].map { try? json.node(for: $0).members }
    let keys = sides.flatMap { $0?.map(\.key.bytes) ?? [] }
    return Set(
      keys.filter { sides[0]?[$0] != sides[1]?[$0] }.map { String(decoding: $0, as: UTF8.self) })
  }

  package var keepsUnknownContent: Bool { true }

  package func isSame(_ left: File, _ right: File) -> Bool {
    left.mistakes == right.mistakes && json.isSame(left.values, right.values)
  }
}

extension Node {
  fileprivate subscript(path: [Members.Key]) -> Node? {
    path.reduce(self) { $0?.members?[$1] }
  }

  /// A group that this empties goes too.
  fileprivate func removing(_ path: ArraySlice<Members.Key>) -> Node {
    mapMembers { key, value in
      guard key == path.first else { return value }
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
      let (before, fallback) = (old[[key]], defaults?[[key]])
      guard value != before else { return value }
      guard value.form == .record, let before, let group = written[[key]],
        let entries = group.members
      else {
        return value == fallback ? nil : value
      }
      let rest = value.withoutResets(since: before, to: fallback, written: group)
      let isEmptied = entries.allSatisfy {
        before[[$0.key.bytes]] != nil && rest[[$0.key.bytes]] == nil
      }
      return value == fallback && isEmptied ? nil : rest
    }
  }
}
