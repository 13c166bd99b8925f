import DocwatchFormats
import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

/// A document's merge for code that has only bytes, and does not know the type of the value.
protocol ContentMerger {
  /// Whether the file is text to which lines are added.
  var hasLines: Bool { get }

  /// Merges under the document's policy, with `mine` standing in an overlap. A conflict in the
  /// result means that `theirs` needs a copy. Nil if a side does not decode.
  func merge(
    contents mine: Data, and theirs: Data, from base: Data, for path: BytePath,
    as syntax: FileSyntax
  ) throws -> MergeResult<Data>?
}

/// A file holds more than its value: comments, unknown keys, layout. These keep track of that.
extension Codec: ContentMerger {
  var hasLines: Bool { format.growsByLines }

  package func merge(
    contents mine: Data, and theirs: Data, from base: Data, for path: BytePath,
    as syntax: FileSyntax
  ) throws -> MergeResult<Data>? {
    try merge(contents: mine, and: theirs, from: base, for: path, as: syntax, under: policy)
  }

  /// Nil unless all of both sides fits into one file, whatever the document's policy would drop.
  package func mergeCleanly(
    contents mine: Data, and theirs: Data, from base: Data, for path: BytePath,
    as syntax: FileSyntax
  ) throws -> Data? {
    let merged = try merge(
      contents: mine, and: theirs, from: base, for: path, as: syntax, under: .keepBoth)
    return merged?.hasConflict == false ? merged?.value : nil
  }

  private func merge(
    contents mine: Data, and theirs: Data, from base: Data, for path: BytePath,
    as syntax: FileSyntax, under policy: ConflictPolicy<Value>
  ) throws -> MergeResult<Data>? {
    guard let theirValue = try? decode(theirs, from: path),
      let myValue = try? decode(mine, from: path),
      let baseValue = (try? decode(base, from: path)) ?? defaultValue
    else { return nil }
    let syntax = syntax.keepingBoth
    let merged = merge(
      base: baseValue, mine: myValue, theirs: theirValue, as: syntax, under: policy)
    // The result is written over the side that has changed more than values.
    if try encode(myValue, over: base, for: path) == mine {
      return MergeResult(
        try encode(merged.value, over: theirs, for: path),
        hasConflict: merged.hasConflict
          || cannotKeepEdit(from: base, to: theirs, saving: merged.value, under: policy))
    }
    let overMine = try encode(merged.value, over: mine, for: path)
    let erasesMine = cannotKeepEdit(from: base, to: mine, saving: merged.value, under: policy)
    if !erasesMine, try encode(theirValue, over: base, for: path) == theirs {
      return MergeResult(overMine, hasConflict: merged.hasConflict)
    }
    // Both have, as by each adding a comment, or the format would drop ours. A merge of the bytes
    // will do if it means the same.
    for syntax in syntax.isWhole ? [] : [syntax, FileSyntax(.json), FileSyntax(.text)] {
      guard let both = syntax.mergeCleanly(base: base, mine, theirs),
        let value = try? decode(both, from: path), isSame(value, merged.value)
      else { continue }
      return MergeResult(both, hasConflict: merged.hasConflict)
    }
    return MergeResult(erasesMine ? mine : overMine, hasConflict: true)
  }

  /// Whether another program's edit has a part that a save of `value` would erase.
  ///
  /// A format with only `decode` and `encode` writes the file afresh. Say the file held `a=1`:
  /// - `a=2` loses nothing, and nor does `a = 2`, where only blanks would go;
  /// - `a=2 # why` would lose words that the edit has brought;
  /// - `a = 1` has changed no value, so all of the edit would go.
  func cannotKeepEdit(
    from base: Data?, to edited: Data, saving value: Value,
    under policy: ConflictPolicy<Value>? = nil
  ) -> Bool {
    if case .preferMine = (policy ?? self.policy).rule { return false }
    if let partlyRead { return partlyRead.saveErasesEdit(from: base, to: edited, with: value) }
    guard !format.keepsUnknownContent, let new = rewritten(edited), new.content != edited else {
      return false
    }
    let dropped = WordCounts(of: [UInt8](edited), missingFrom: [UInt8](new.content))
    guard let base, let old = rewritten(base) else { return !dropped.isEmpty }
    if base == edited { return false }
    return isSame(old.value, new.value)
      || !dropped.isSubset(of: WordCounts(of: [UInt8](base), missingFrom: [UInt8](old.content)))
  }

  /// What a save of the file's own value would make of it.
  private func rewritten(_ content: Data) -> (value: Value, content: Data)? {
    guard let value = try? format.decode(content),
      let saved = try? format.encode(value, replacing: content)
    else { return nil }
    return (value, saved)
  }
}
