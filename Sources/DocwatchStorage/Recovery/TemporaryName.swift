import DocwatchSystem

/// The name of a file that a save makes beside its document. It tells recovery what a crash has
/// left.
///
///     .docwatch-1-DOCUMENT-OWNER-SERIAL[-swap|redo-NEW-OLD].tmp
///
/// `1` is the version of this scheme. DOCUMENT, NEW and OLD are fingerprints of the document's name
/// and of two contents, so the length is the same for any document.
package struct TemporaryName {
  enum Stage: Equatable {
    /// Our own write, perhaps unfinished.
    case writing
    /// Holds `new` before the exchange; after it, `old` or somebody's edit of that.
    case swap(new: String, old: String)
    /// Holds `new` while the document is rewritten in place.
    case redo(new: String, old: String)
  }

  private static let prefix: String = ".docwatch-1-"
  private static let suffix: String = ".tmp"

  /// Of the document's name.
  package let document: Fingerprint
  let owner: Int64
  private let serial: String
  var stage: Stage = .writing

  /// Matches every such name, in gitignore syntax.
  package static let pattern: String = "\(prefix)*\(suffix)"

  init(document: BytePath, owner: Int64) {
    self.document = Fingerprint(document.bytes)
    self.owner = owner
    serial = String(UInt32.random(in: 0...UInt32.max), radix: 16)
  }

  package init?(_ name: BytePath) {
    guard name.bytes.starts(with: Self.prefix.utf8), name.text.hasSuffix(Self.suffix) else {
      return nil
    }
    let middle = name.text.dropFirst(Self.prefix.count).dropLast(Self.suffix.count)
    let fields = middle.split(separator: "-").map(String.init)
    guard fields.count >= 3, let document = UInt64(fields[0], radix: 16),
      let owner = Int64(fields[1], radix: 16)
    else { return nil }
    (self.document, self.owner, serial) = (Fingerprint(value: document), owner, fields[2])
    switch (fields.count, fields.dropFirst(3).first) {
    case (3, _): stage = .writing
    case (6, "swap"): stage = .swap(new: fields[4], old: fields[5])
    case (6, "redo"): stage = .redo(new: fields[4], old: fields[5])
    default: return nil
    }
  }

  var name: BytePath {
    let detail =
      switch stage {
      case .writing: ""
      case .swap(let new, let old): "-swap-\(new)-\(old)"
      case .redo(let new, let old): "-redo-\(new)-\(old)"
      }
    return
      "\(Self.prefix)\(document)-\(String(owner, radix: 16))-\(serial)\(detail)\(Self.suffix)"
  }
}
