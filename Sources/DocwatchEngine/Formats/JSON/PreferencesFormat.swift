import DocwatchMerge
import FoundationEssentials

/// What a preferences file holds: the values, and the entries that could not be used.
package struct PreferencesFile<Values: Codable & Equatable & Sendable>: Equatable, Sendable {
  package struct Mistake: Equatable, Sendable {
    let key: [[UInt8]]
    package let problem: String
  }

  package var values: Values
  package var mistakes: [Mistake] = []

  package init(_ values: Values) {
    self.values = values
  }
}

/// JSON that holds only what differs from the defaults, and in which one bad value spoils only its
/// own key.
package struct PreferencesFormat<Values: Codable & Equatable & Sendable>: ExactFormat, PartialFormat
{
  package typealias File = PreferencesFile<Values>

  private let json: JSONFormat<Values>

  package init(defaults: Values) {
    json = JSONFormat().withDefault(defaults)
  }

  package func decode(_ data: Data) throws -> File {
    let document = try json.document(TextEncoding(of: data).decode([UInt8](data)))
    if let values = try? json.value(in: document) { return File(values) }
    guard let root = document.root, root.object != nil else {
      return File(try json.value(in: document))
    }
    let mistakes = mistakes(in: root, at: [], of: document)
    let usable = mistakes.reduce(root) { $0.removing($1.key[...]) }
    var file = File(try json.value(of: usable, in: document))
    file.mistakes = mistakes
    return file
  }

  /// Tries each entry on its own, with the defaults for all the others.
  private func mistakes(in node: JSONNode, at path: [[UInt8]], of document: JSONDocument)
    -> [File.Mistake]
  {
    (node.object?.members ?? []).flatMap { member -> [File.Mistake] in
      let key = path + [member.key]
      let alone = key.reversed().reduce(member.value) { value, name in
        JSONNode(.object(JSONObject([JSONObject.Member(key: name, value: value)])))
      }
      do {
        _ = try json.value(of: alone, in: document)
        return []
      } catch {
        let isGroup = json.defaults?[key]?.isRecord == true && member.value.object != nil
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
      let fresh = document.text(changing: nil, to: new.differences(from: json.defaults))
      return Data(encoding.encode(LineEnds.restore(fresh, from: text)))
    }
    let dismissed = before.mistakes.map(\.key).filter { key in
      old[key] == new[key] && !file.mistakes.contains { $0.key == key }
    }
    let cleared = dismissed.reduce(root) { $0.removing($1[...]) }
    document = try JSONDocument(text: document.text(changing: root, to: cleared))
    let target = new.withoutResets(since: old, to: json.defaults, written: cleared)
    return Data(
      encoding.encode(LineEnds.restore(document.text(changing: old, to: target), from: text)))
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
    let sides = [old, new].map { try? json.node(for: $0).object }
    let keys = sides.flatMap { $0?.members.map(\.key) ?? [] }
    return Set(
      keys.filter { sides[0]?[$0] != sides[1]?[$0] }.map { String(decoding: $0, as: UTF8.self) })
  }

  func isSame(_ left: File, _ right: File) -> Bool {
    left.mistakes == right.mistakes && json.isSame(left.values, right.values)
  }
}

extension JSONNode {
  fileprivate subscript(path: [[UInt8]]) -> JSONNode? {
    path.reduce(self) { $0?.object?[$1] }
  }

  private func mapMembers(_ change: (_ key: [UInt8], _ value: JSONNode) -> JSONNode?) -> JSONNode {
    guard let object else { return self }
    let members = object.members.compactMap { member in
      change(member.key, member.value).map { JSONObject.Member(key: member.key, value: $0) }
    }
    return JSONNode(.object(JSONObject(members)), shape: shape)
  }

  /// A group that this empties goes too.
  fileprivate func removing(_ path: ArraySlice<[UInt8]>) -> JSONNode {
    mapMembers { key, value in
      guard key == path.first else { return value }
      let rest = value.removing(path.dropFirst())
      return path.count == 1 || rest.object?.members.isEmpty == true ? nil : rest
    }
  }

  /// Of a struct, the fields that are not at their defaults.
  fileprivate func differences(from defaults: JSONNode?) -> JSONNode {
    guard isRecord, let defaults = defaults?.object else { return self }
    return mapMembers { key, value in
      value == defaults[key] ? nil : value.differences(from: defaults[key])
    }
  }

  /// Without the fields that have gone back to their defaults, so that a save removes them.
  fileprivate func withoutResets(since old: JSONNode, to defaults: JSONNode?, written: JSONNode)
    -> JSONNode
  {
    mapMembers { key, value in
      let (before, fallback) = (old[[key]], defaults?[[key]])
      guard value != before else { return value }
      guard value.isRecord, let before, let group = written[[key]], let entries = group.object
      else {
        return value == fallback ? nil : value
      }
      let rest = value.withoutResets(since: before, to: fallback, written: group)
      let isEmptied = entries.members.allSatisfy {
        before[[$0.key]] != nil && rest[[$0.key]] == nil
      }
      return value == fallback && isEmptied ? nil : rest
    }
  }
}
