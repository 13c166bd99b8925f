import DocwatchMerge

/// A value that an edit takes from one place of a document to another.
struct ValueMove {
  let from: [PathStep]
  let to: [PathStep]
}

extension KeyedDocument {
  /// The text after an edit of its resolved value. The comments of what moves go with it: they are
  /// cut out, the edit is made, and they are pasted at the new place.
  func text(making edit: TreeEdit, moves: [ValueMove]) throws(FormatError) -> [UInt8] {
    let comments = moves.isEmpty || notes.isEmpty ? [] : comments(following: moves)
    guard !comments.isEmpty,
      let bare = try? syntax.read(
        text.applying(comments.map { Splice($0.extent) }, in: text.indices)),
      bare.resolved == resolved
    else { return try text(afterEditOfResolved: edit) }
    let edited = try syntax.read(bare.text(afterEditOfResolved: edit))
    // On a line of its own a comment can stand almost anywhere.
    for keepsSide in [true, false] {
      let pasted = edited.text(pasting: comments, keepingSide: keepsSide)
      if (try? syntax.read(pasted))?.resolved == edited.resolved { return pasted }
    }
    throw FormatError.notEditable(at: comments[0].extent.lowerBound, in: text)
  }

  /// A value that others share through an alias changes alone, so those get a value of their own.
  private func text(afterEditOfResolved edit: TreeEdit) throws(FormatError) -> [UInt8] {
    guard hasAliases, let resolved else { return try text(after: edit) }
    let target = edit.applied(to: resolved)
    var document = self
    for keepsAliases in [true, true, false] where document.resolved != target {
      let old = keepsAliases ? document.resolved : document.root
      document = try syntax.read(document.text(changing: old, to: target))
    }
    return document.text
  }

  /// Those that belong to a value that moves, each with the new path of its entry.
  private func comments(following moves: [ValueMove]) -> [Comment] {
    let destinations = Dictionary(moves.map { ($0.from, $0.to) }) { first, _ in first }
    return comments().compactMap { comment in
      for length in (0...comment.scope).reversed() {
        guard let destination = destinations[Array(comment.path.prefix(length))] else { continue }
        var moved = comment
        moved.path = destination + comment.path.dropFirst(length)
        return moved
      }
      return nil
    }
  }

  private func text(pasting comments: [Comment], keepingSide: Bool) -> [UInt8] {
    guard let root else { return text }
    let splices = comments.enumerated().map { rank, comment in
      let (key, value) = root.entries(along: comment.path).last ?? (nil, root)
      let start = value.start(withKey: key)
      let (lineStart, lineEnd) = (text.startOfLine(holding: start), text.endOfLine(from: start))
      let line = text[lineStart...].prefix(while: \.isSpaceOrTab) + comment.text + [.lineFeed]
      var splice =
        switch keepingSide ? comment.side : .above {
        case .beside(let gap) where value.isContainer || value.range.upperBound <= lineEnd:
          Splice(at: lineEnd, (gap.isEmpty ? [.space] : Array(gap)) + comment.text)
        case .below: Splice(at: text.startOfLine(after: value.range.upperBound), Array(line))
        default: Splice(at: lineStart, Array(line))
        }
      splice.rank = rank
      return splice
    }
    return text(with: splices)
  }
}
