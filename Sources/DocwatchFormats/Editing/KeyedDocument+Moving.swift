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
    // Many entries can share one long line.
    let ends = text.indices.filter { text[$0] == .lineFeed } + [text.count]
    let splices = comments.enumerated().map { rank, comment in
      let (key, value) = root.entries(along: comment.path).last ?? (nil, root)
      let start = value.start(withKey: key)
      let number = ends.partitionPoint { $0 >= start }
      let (lineStart, lineEnd) = (number > 0 ? ends[number - 1] + 1 : 0, ends[number])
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
