import DocwatchSystem
import FoundationEssentials

/// Everything that depends on a document's type: its format, its default and its policies.
package final class Codec<Value: Equatable & Sendable>: Sendable {
  private enum StoredFormat {
    case builtIn(any ExactFormat<Value>)
    case appsOwn(any DocumentFormat<Value>)
  }

  /// Nil for a read-only document, which must have a file.
  let defaultValue: Value?
  private let stored: StoredFormat
  let whenMissing: MissingFilePolicy
  let policy: ConflictPolicy<Value>
  private let validate: (@Sendable (Value) throws -> Void)?

  let isReadOnly: Bool

  package init(
    format: some DocumentFormat<Value>, default defaultValue: Value?,
    onConflict policy: ConflictPolicy<Value> = .keepBoth,
    whenMissing: MissingFilePolicy = .useDefault,
    validate: (@Sendable (Value) throws -> Void)? = nil
  ) {
    let format = defaultValue.map(format.withDefault) ?? format
    stored = (format as? any ExactFormat<Value>).map { .builtIn($0) } ?? .appsOwn(format)
    self.defaultValue = defaultValue
    self.policy = policy
    self.whenMissing = whenMissing
    self.validate = validate
    isReadOnly = defaultValue == nil

  }

  var format: any DocumentFormat<Value> {
    switch stored {
    case .builtIn(let format): format
    case .appsOwn(let format): format
    }
  }

  var isBuiltIn: Bool { if case .builtIn = stored { true } else { false } }

  package var isPartial: Bool { format is any PartialFormat }
  package var formatName: String { "\(type(of: format))" }

  package func decode(_ content: Data, from path: BytePath) throws(DocwatchError) -> Value {
    if isReadOnly, content.isEmpty {
      throw DocwatchError(.undecodable, cannot: "read", path, "the file is empty")
    }
    do {
      let value = try format.decode(content)
      try validate?(value)
      return value
    } catch {
      throw DocwatchError(.undecodable, cannot: "read", path, "\(error)", cause: error)
    }
  }

  package func encode(_ value: Value, over original: Data?, for path: BytePath)
    throws(DocwatchError)
    -> Data
  {
    do {
      return try original.map { try format.encode(value, replacing: $0) } ?? format.encode(value)
    } catch {
      throw DocwatchError(.unencodable, cannot: "save", path, "\(error)", cause: error)
    }
  }

  /// Whether the two would be saved alike. `==` alone can hide an edit: Swift equates the NFC and
  /// NFD spellings of a string, and many types compare only their `id`.
  package func isSame(_ left: Value, _ right: Value) -> Bool {
    switch stored {
    case .builtIn(let format): format.isSame(left, right)
    case .appsOwn(let format): format.encodesAlike(left, right)
    }
  }

  /// Merges under the document's policy, unless another is given. A conflict in the result means
  /// that `theirs` needs a copy.
  func merge(base: Value, mine: Value, theirs: Value, under policy: ConflictPolicy<Value>? = nil)
    -> MergeResult<Value>
  {
    if isSame(theirs, base) || isSame(theirs, mine) { return MergeResult(mine) }
    if isSame(mine, base) { return MergeResult(theirs) }
    let result = format.merge(base: base, mine: mine, theirs: theirs)
    guard result.hasConflict else { return result }
    switch (policy ?? self.policy).rule {
    case .keepBoth: return result
    case .preferMine: return MergeResult(result.value)
    case .preferDisk: return MergeResult(format.merge(base: base, mine: theirs, theirs: mine).value)
    case .custom(let decide):
      let conflict = MergeConflict(base: base, mine: mine, theirs: theirs, merged: result.value)
      return decide(conflict).map { MergeResult($0) } ?? result
    }
  }

}
