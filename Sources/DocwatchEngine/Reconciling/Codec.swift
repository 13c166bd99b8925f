import DocwatchSystem
import FoundationEssentials

/// Everything that depends on a document's type: its format, its default and its policies.
package final class Codec<Value: Equatable & Sendable>: Sendable {
  /// Nil for a read-only document, which must have a file.
  let defaultValue: Value?
  let format: any DocumentFormat<Value>
  let whenMissing: MissingFilePolicy
  private let policy: ConflictPolicy<Value>
  private let validate: @Sendable (Value) throws -> Void
  let isReadOnly: Bool
  let isSame: @Sendable (Value, Value) -> Bool

  package init(
    format: some DocumentFormat<Value>, default defaultValue: Value?,
    onConflict policy: ConflictPolicy<Value> = .keepBoth,
    whenMissing: MissingFilePolicy = .useDefault,
    validate: @escaping @Sendable (Value) throws -> Void = { _ in }
  ) {
    self.format = defaultValue.map(format.withDefault) ?? format
    self.defaultValue = defaultValue
    self.policy = policy
    self.whenMissing = whenMissing
    self.validate = validate
    isReadOnly = defaultValue == nil
    if let exact = self.format as? any ExactFormat<Value> {
      isSame = { exact.isSame($0, $1) }
    } else {
      isSame = { $0 == $1 }
    }
  }

  package var isPartial: Bool { format is any PartialFormat }
  package var formatName: String { "\(type(of: format))" }

  package func decode(_ content: Data, from path: BytePath) throws(DocwatchError) -> Value {
    if isReadOnly, content.isEmpty {
      throw DocwatchError(.undecodable, cannot: "read", path, "the file is empty")
    }
    do {
      let value = try format.decode(content)
      try validate(value)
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

  /// Merges under the policy. A conflict in the result means that `theirs` needs a copy.
  package func merge(base: Value, mine: Value, theirs: Value) -> MergeResult<Value> {
    if isSame(theirs, base) || isSame(theirs, mine) { return MergeResult(mine) }
    if isSame(mine, base) { return MergeResult(theirs) }
    let result = format.merge(base: base, mine: mine, theirs: theirs)
    guard result.hasConflict else { return result }
    switch policy.rule {
    case .keepBoth: return result
    case .preferMine: return MergeResult(result.value)
    case .preferDisk: return MergeResult(format.merge(base: base, mine: theirs, theirs: mine).value)
    case .custom(let decide):
      let conflict = MergeConflict(base: base, mine: mine, theirs: theirs, merged: result.value)
      return decide(conflict).map { MergeResult($0) } ?? result
    }
  }

  /// Whether `content` is whole lines of text, to which more lines can be added as bytes.
  func isAppendable(_ content: Data) -> Bool {
    format is TextFormat && (content.isEmpty || content.last == UInt8(ascii: "\n"))
      && !content.starts(with: [0xFF, 0xFE]) && !content.starts(with: [0xFE, 0xFF])
  }

  /// The part of a file with an open writer that is safe to merge: `base` and the whole lines
  /// after it. A half-written file would otherwise merge cleanly as a deletion.
  func finishedPart(of content: Data, growingFrom base: Data) -> Data {
    guard content.hasPrefix(base), let end = content.lastIndex(of: UInt8(ascii: "\n")) else {
      return base
    }
    let lines = content[...end]
    return lines.count > base.count && isAppendable(lines) ? lines : base
  }
}
