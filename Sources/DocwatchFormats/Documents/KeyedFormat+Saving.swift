import DocwatchMerge
import FoundationEssentials

extension KeyedFormat {
  /// The file after an edit of its migrated text, in its own encoding and with its own line ends. If
  /// `edit` gives nil the file stays as it is, and is not migrated either.
  func editing(_ original: Data, _ edit: (KeyedDocument) throws -> [UInt8]?) throws -> Data {
    let encoding = TextEncoding(of: original)
    let text = try encoding.decode([UInt8](original))
    guard let edited = try edit(coding.migrated(coding.syntax.read(LineEnds.normalize(text))))
    else { return original }
    return Data(encoding.encode(LineEnds.restore(edited, from: text)))
  }

  /// The smallest edit that reads back as `value`; nil if none is needed. A type with its own coding
  /// may give a key more than one meaning, so each attempt is checked, and the next one keeps less.
  func text(of file: KeyedDocument, holding value: Value) throws -> [UInt8]? {
    let new = try stored(value)
    let old = understoodValue(of: file, differingFrom: new)
    if old == new { return nil }
    func isFaithful(_ text: [UInt8]) -> Bool {
      guard let read = try? self.value(in: coding.syntax.read(text)) else { return false }
      return read == value || (try? stored(read)) == new
    }
    let revision = Revision(of: file, from: old, to: new)
    let minimal = try revision.text()
    if isFaithful(minimal) { return minimal }
    // If the type reads what was meant, it is the text that has gone wrong, and keeping less is no cure.
    if let meant = revision.result, (try? self.value(of: meant, in: file)) == value {
      throw FormatError("The change cannot be written without changing other values too")
    }
    let edited = try coding.syntax.read(minimal)
    let known = edited.resolved?.restricted(toKeysOf: new)
    let complete = try Revision(of: edited, from: known, to: new).text()
    if isFaithful(complete) { return complete }
    let exact = try Revision(of: file, from: nil, to: new).text()
    if isFaithful(exact) { return exact }
    // The type does not read back what it writes, so dropping keys would gain nothing. But a file
    // that it cannot read at all must not be written.
    _ = try self.value(in: edited)
    return minimal
  }

  /// What the type reads from the file, as it would write that.
  func understoodValue(of file: KeyedDocument, differingFrom new: Node) -> Node? {
    // A type may read an excerpt otherwise than the whole. The caller checks an edit, but would take
    // "nothing has changed" on trust, so that is confirmed on the whole.
    if let excerpt = file.resolved.flatMap({ Excerpt(of: $0, differingFrom: new) }),
      let part = try? stored(value(of: excerpt.node, in: file)),
      let whole = excerpt.restore(part), whole != new
    {
      return whole
    }
    return try? stored(value(in: file))
  }
}
