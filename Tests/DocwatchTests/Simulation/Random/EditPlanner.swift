import TestSupport

/// Where the edits of a world may fall, which decides whether a conflict is ever right.
enum Layout: CaseIterable {
  /// Lines are added, changed and removed between headings, one line under each. Only somebody who
  /// sees a line's latest version may touch it, so no two edits overlap.
  case apart
  /// Lines are added anywhere, and none is removed. Insertions never overlap.
  case insertions
  /// Anything goes, and the file may be deleted.
  case overlapping
}

struct Edit {
  /// The whole document afterwards, as its author sees it.
  var lines: [Line]
  var added: Line?
  var removed: Line?
}

/// Makes up lines and edits, within a layout.
final class EditPlanner {
  /// The place before a heading.
  private struct Slot {
    let heading: Line
    /// The newest line that anybody has put there.
    var line: Line?
  }

  let layout: Layout
  private var random: SeededRandom
  private var roles: [Role] = [.entry(key: 0)]
  /// A slot whose line is removed is not used again: one could not tell whether it is still empty
  /// or empty again.
  private var slots: [Slot] = []

  init(layout: Layout, seed: UInt64) {
    self.layout = layout
    random = SeededRandom(seed: seed)
  }

  func role(of line: Line) -> Role {
    roles.indices.contains(line.number) ? roles[line.number] : .comment
  }

  func newLine(as role: Role? = nil) -> Line {
    roles.append(role ?? .entry(key: roles.count))
    return Line(number: roles.count - 1)
  }

  /// Nil for a world that starts with no file.
  func firstLines() -> [Line]? {
    guard layout == .apart else {
      return random.below(4) > 0 ? (0..<4).map { _ in newLine() } : nil
    }
    slots = (0..<5).map { _ in
      Slot(heading: newLine(), line: random.below(2) == 0 ? newLine() : nil)
    }
    return slots.flatMap { [$0.line, $0.heading].compactMap { $0 } }
  }

  /// An edit by somebody who sees `lines`; nil if the layout has no room for one.
  func edit(_ lines: [Line]) -> Edit? {
    if layout == .apart { return editApart(lines) }
    if layout == .overlapping, lines.count > 1, random.below(3) == 0 {
      return changeOrRemove(random.pick(lines), in: lines)
    }
    return insert(
      newLine(), at: random.pick([lines.count, random.below(lines.count + 1)]), in: lines)
  }

  /// Adds a comment or a key that the app does not know.
  func annotate(_ lines: [Line]) -> Edit {
    insert(newLine(as: random.pick([.comment, .unknownKey])), at: 0, in: lines)
  }

  private func editApart(_ lines: [Line]) -> Edit? {
    // An app that has met no file yet sees no headings.
    guard slots.allSatisfy({ lines.contains($0.heading) }), !lines.isEmpty else { return nil }
    let usable = slots.indices.filter { slots[$0].line.map(lines.contains) ?? true }
    guard !usable.isEmpty, random.below(4) > 0 else {
      return insert(newLine(), at: lines.count, in: lines)
    }
    let index = random.pick(usable)
    let place = lines.firstIndex(of: slots[index].heading) ?? 0
    let edit =
      slots[index].line.map { changeOrRemove($0, in: lines) }
      ?? insert(newLine(), at: place, in: lines)
    slots[index].line = edit.added
    if edit.added == nil { slots.remove(at: index) }
    return edit
  }

  private func insert(_ line: Line, at index: Int, in lines: [Line]) -> Edit {
    Edit(lines: lines[..<index] + [line] + lines[index...], added: line)
  }

  private func changeOrRemove(_ old: Line, in lines: [Line]) -> Edit {
    let rest = lines.filter { $0 != old }
    guard random.below(2) == 0, let index = lines.firstIndex(of: old) else {
      return Edit(lines: rest, removed: old)
    }
    var edit = insert(newLine(as: role(of: old)), at: index, in: rest)
    edit.removed = old
    return edit
  }
}
