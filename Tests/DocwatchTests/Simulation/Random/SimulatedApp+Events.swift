import Docwatch
import Foundation

/// Judges what the engine does to the disk, at the moment when its cause can still be seen.
extension SimulatedApp {
  private var expectations: Expectations { world.expectations }

  func handle(_ event: SimulatedProcess.Event) {
    switch event {
    case .lockRefused: world.tally.count(.lockRefused)
    case .lostRace: world.tally.count(.lostRace)
    case .read(let content):
      lastRead = content
      if core == nil { readWhileOpening += Line.all(in: content ?? Data()) }
    case .wrote(let content, let kind, let isLocked):
      world.note("\(name) has written: \(kind)")
      world.check(isLocked, "A write without the lock")
      world.check(hasEdited || !claimed.isEmpty, "Hands off")
      didWrite(Line.all(in: content), kind)
    case .synced(let content): synced.formUnion(Line.all(in: content))
    case .keptCopy(let inode, let kind): didKeep(inode, as: kind)
    case .setAside(let edit):
      world.note("\(name) sets aside \(edit.lines), with the base \(edit.baseLines)")
      world.tally.count(.editSetAside)
    case .claimed(let edits):
      world.tally.count(.editClaimed)
      claimed = edits
      let added = edits.reduce([Line]()) { added, edit in
        added.filter { edit.lines.contains($0) || !edit.baseLines.contains($0) } + edit.added
      }
      let repeated = added.filter { line in
        expectations.isWritten(line) || expectations.isRemoved(line)
          || added.count { $0 == line } > 1
      }
      expectations.allow(.addedAgainBySetAsideEdit, for: repeated)
    }
  }

  private func didWrite(_ lines: [Line], _ kind: SimulatedProcess.WriteKind) {
    world.check(!lines.contains(.halfWritten), "Whole writes")
    world.tally.count(.appendInPlace, if: kind == .append)
    world.tally.count(.creation, if: kind == .creation)
    expectations.recordWrite(of: lines)
    unwritten.added.subtract(lines)
    unwritten.removed.formIntersection(lines)
    guard kind == .creation else { return }
    if world.others.isInGap { world.hasSaveInGap = true }
    let restored = lines.filter(expectations.isRemoved)
    expectations.allow(.editWinsOverDeletion, for: restored)
    expectations.recordRestoring(restored, by: name)
  }

  private func didKeep(_ copy: SimulatedDisk.Inode, as kind: SimulatedProcess.CopyKind) {
    world.note("\(name) keeps a copy (\(kind)): \(copy.lines)")
    world.tally.count(.copyOfVersion, if: kind == .version)
    world.tally.count(.copyOfDisplacedFile, if: kind == .displaced)
    world.tally.count(.copyOfLeftover, if: kind == .leftover)
    world.check(isExplained(copy, kind), "A needless conflict copy (\(kind))")

    let standing =
      kind == .version
      ? lines + Line.all(in: lastRead ?? Data()) + claimed.flatMap(\.lines)
      : Line.all(in: copy.replacement)
    let restored = Set(standing).subtracting(copy.lines).filter(expectations.isRemoved)
    expectations.allow(.removalIsInACopy, for: restored)
    guard kind == .version else { return }
    expectations.recordRestoring(restored, by: name)
    let uncarried = world.disk.temporaries.values
      .filter { $0.owner !== process && $0.wasUnmerged }
      .flatMap(\.inode.lines)
    expectations.allow(
      .restoredBeforeItWasCarried,
      for: Set(uncarried).intersection(standing).subtracting(copy.lines))
  }

  private func isExplained(_ copy: SimulatedDisk.Inode, _ kind: SimulatedProcess.CopyKind) -> Bool {
    switch kind {
    case .leftover:
      // Its process crashed or failed to close, and the disk has found another program's write in it.
      return true
    case .displaced:
      // There is nothing to merge, nothing to merge it into, or no time to wait for its writer.
      return copy.hasGarbage || lastRead?.contains(SimulatedDisk.Inode.garbage) ?? true
        || (isClosing && (copy.writers > 0 || !world.disk.hasLeases))
    case .version:
      return world.hasOverlappingEdits || world.hasSaveInGap
        || claimed.contains(where: meetsLaterEdit)
    }
  }

  /// Whether a line has changed twice since the base of an edit that was set aside. If it went from
  /// `a` to `b` to `c`, the edit can hold `b` and the file `c`, and both then seem to have changed `a`.
  private func meetsLaterEdit(_ edit: SimulatedEdit) -> Bool {
    let successors = edit.baseLines.filter { !edit.lines.contains($0) }
      .compactMap(expectations.successor)
    return (edit.added + successors).contains(where: expectations.isRemoved)
      || edit.added.contains { line in
        expectations.predecessor(of: line).map { !edit.baseLines.contains($0) } == true
      }
  }
}

extension SimulatedEdit {
  fileprivate var lines: [Line] { Line.all(in: content) }
  fileprivate var baseLines: [Line] { Line.all(in: base ?? Data()) }
  fileprivate var added: [Line] { Set(lines).subtracting(baseLines).sorted() }
}
