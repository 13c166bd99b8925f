/// What must have become of each line when the world has come to rest.
///
/// A line that was added is in the file or in a conflict copy. A line that was removed is not in
/// the file. None is there twice, and each stands where its author put it. Every exception is for
/// one line, and names its reason.
final class Expectations {
  enum Limit {
    /// The app ended before it had written the line.
    case additionDiedUnsaved
    /// The app ended before it had written the file without the line.
    case removalDiedUnsaved
    /// One side had removed the line, and that side went into a conflict copy.
    case removalIsInACopy
    /// The file was deleted while an app had an edit, and the app's save brought it back.
    case editWinsOverDeletion
    /// Two apps have each brought it back, among other lines: insertions that only partly agree.
    case restoredByBothApps
    /// One app saved over an overdue file, and had yet to carry the line over from there. The other
    /// took it for removed, and kept it in a conflict.
    case restoredBeforeItWasCarried
    /// An edit that was set aside adds the line, though that had been done already.
    case addedAgainBySetAsideEdit
    /// An app saved in another program's gap, and that program then wrote its older copy.
    case staleWriter
    /// With no leases, a writer that paused was taken to have finished with a displaced file.
    case writerPausedUnseen

    fileprivate var excuses: Set<Mishap> {
      switch self {
      case .additionDiedUnsaved, .writerPausedUnseen: [.loss]
      case .removalDiedUnsaved, .editWinsOverDeletion: [.revival]
      case .removalIsInACopy, .staleWriter: [.revival, .move]
      case .restoredByBothApps, .restoredBeforeItWasCarried, .addedAgainBySetAsideEdit:
        [.revival, .doubling, .move]
      }
    }
  }

  fileprivate enum Mishap {
    case loss, revival, doubling, move
  }

  private struct Fate {
    /// The document in which its author put it.
    let context: [Line]
    var isWritten: Bool = false

    var isRemoved: Bool = false
    var successor: Line?
    /// The app that has brought it back after its removal.
    var restorer: String?
    var limits: Set<Limit> = []
  }

  private var fates: [Line: Fate] = [:]

  func record(_ edit: Edit) {
    if let added = edit.added { fates[added] = Fate(context: edit.lines) }
    if let removed = edit.removed {
      recordRemoval(of: [removed])
      fates[removed]?.successor = edit.added
    }
  }

  func recordRemoval(of lines: [Line]) {
    for line in lines { fates[line]?.isRemoved = true }
  }

  func recordWrite(of lines: [Line]) {
    for line in lines { fates[line]?.isWritten = true }
  }

  func recordRestoring(_ lines: some Sequence<Line>, by app: String) {
    for line in lines {
      if fates[line]?.restorer ?? app != app { allow(.restoredByBothApps, for: [line]) }
      fates[line]?.restorer = app
    }
  }

  func allow(_ limit: Limit, for lines: some Sequence<Line>) {
    for line in lines { fates[line]?.limits.insert(limit) }
  }

  func isWritten(_ line: Line) -> Bool { fates[line]?.isWritten == true }
  func isRemoved(_ line: Line) -> Bool { fates[line]?.isRemoved == true }
  func successor(of line: Line) -> Line? { fates[line]?.successor }
  func predecessor(of line: Line) -> Line? { fates.first { $0.value.successor == line }?.key }

  func lost(from lines: Set<Line>) -> [Line] {
    fates.filter { line, fate in
      !fate.isRemoved && !lines.contains(line) && !isExcused(line, from: .loss)
    }.keys.sorted()
  }

  func revived(in file: [Line]) -> [Line] {
    file.filter { isRemoved($0) && !isExcused($0, from: .revival) }
  }

  func doubled(in file: [Line]) -> [Line] {
    file.filter { line in file.count { $0 == line } > 1 && !isExcused(line, from: .doubling) }
  }

  func invented(in file: [Line]) -> [Line] {
    file.filter { fates[$0] == nil }
  }

  /// The lines that have changed sides with one that their author saw.
  func misplaced(in file: [Line]) -> [Line] {
    let fixed = file.filter { !isExcused($0, from: .move) }
    let places = Dictionary(zip(fixed, 0...)) { first, _ in first }
    return fixed.filter { line in
      guard let context = fates[line]?.context, let index = context.firstIndex(of: line),
        let place = places[line]
      else { return false }
      return context[..<index].contains { places[$0] ?? place > place }
        || context[index...].contains { places[$0] ?? place < place }
    }
  }

  private func isExcused(_ line: Line, from mishap: Mishap) -> Bool {
    fates[line]?.limits.contains { $0.excuses.contains(mishap) } == true
  }
}
