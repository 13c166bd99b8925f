import DocwatchFormats
import DocwatchSystem
import FoundationEssentials

/// Everything that depends on a document's type: its format, its default and its policies.
package final class Codec<Value: Equatable & Sendable>: Sendable {
  /// Nil for a read-only document, which must have a file.
  let defaultValue: Value?
  package let format: any DocumentFormat<Value>
  let whenMissing: MissingFilePolicy
  let policy: ConflictPolicy<Value>
  private let validate: (@Sendable (Value) throws -> Void)?
  /// Those of a new file; nil leaves them to the umask.
  package let permissions: UInt32?
  package let isReadOnly: Bool

  package init(
    format: some DocumentFormat<Value>, default defaultValue: Value?,
    onConflict policy: ConflictPolicy<Value> = .keepBoth,
    whenMissing: MissingFilePolicy = .useDefault,
    validate: (@Sendable (Value) throws -> Void)? = nil, permissions: UInt32? = nil
  ) {
    self.format = defaultValue.map(format.withDefault) ?? format
    self.defaultValue = defaultValue
    self.policy = policy
    self.whenMissing = whenMissing
    self.validate = validate
    self.permissions = permissions
    isReadOnly = defaultValue == nil
  }

  package var isPartial: Bool { format is any PartialFormat }
  package var formatName: String { partlyRead?.syntaxName ?? "\(type(of: format))" }
  var partlyRead: (any PartlyReadFormat<Value>)? { format as? any PartlyReadFormat<Value> }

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

  /// A value that fails validation is not saved, since its file could not be read again.
  func requireValid(_ value: Value, for path: BytePath) throws(DocwatchError) {
    do {
      try validate?(value)
    } catch {
      throw DocwatchError(.unencodable, cannot: "save", path, "\(error)", cause: error)
    }
  }

  /// For the keys in a file that the type does not know, if the app has asked for that.
  func warnings(for content: Data, at path: BytePath) -> [DocwatchError] {
    (partlyRead?.warnings(for: content) ?? []).map {
      DocwatchError(.unknownKey, cannot: "use all of", path, "\($0)", cause: $0)
    }
  }

  package func isSame(_ left: Value, _ right: Value) -> Bool { format.isSame(left, right) }

  /// Merges under the document's policy, unless another is given. A conflict in the result means
  /// that `theirs` needs a copy. Under the syntax `newest`, mine is taken to be that.
  func merge(
    base: Value, mine: Value, theirs: Value, as syntax: FileSyntax,
    under policy: ConflictPolicy<Value>? = nil
  )
    -> MergeResult<Value>
  {
    if isSame(theirs, base) || isSame(theirs, mine) { return MergeResult(mine) }
    if isSame(mine, base) { return MergeResult(theirs) }
    let format = format.withSyntax(syntax)
    func merge(_ first: Value, _ second: Value) -> MergeResult<Value> {
      if syntax.isWhole { return MergeResult(first, hasConflict: syntax.kind != .newest) }
      let merged = format.merge(base: base, mine: first, theirs: second)
      // One side has moved the start and the other the end, and now the end comes first. An edit that
      // is not valid yet on its own is no fault of the merge.
      return isValid(merged.value) || !isValid(first)
        ? merged : MergeResult(first, hasConflict: true)
    }
    let result = merge(mine, theirs)
    guard result.hasConflict else { return result }
    switch (policy ?? self.policy).rule {
    case .keepBoth: return result
    case .preferMine: return MergeResult(result.value)
    case .preferDisk: return MergeResult(merge(theirs, mine).value)
    case .custom(let decide):
      let conflict = MergeConflict(base: base, mine: mine, theirs: theirs, merged: result.value)
      return decide(conflict).map { MergeResult($0) } ?? result
    }
  }

  /// The value without the edit that led from `before` to `after`. Nil if a later edit overlaps with that.
  package func takingBack(
    editFrom before: Value, to after: Value, in value: Value, at path: BytePath
  )
    -> Value?
  {
    if areCopies(value, after) { return before }
    let merged = merge(
      base: after, mine: before, theirs: value, as: FileSyntax(fileName: path.text),
      under: .keepBoth)
    if merged.hasConflict { return nil }
    let isDoubled = (format as? any ItemizedFormat<Value>)?
      .isDoubled(in: merged.value, byTakingBack: before, after, in: value)
    return isDoubled == true ? nil : merged.value
  }

  private func isValid(_ value: Value) -> Bool { (try? requireValid(value, for: "")) != nil }
}
