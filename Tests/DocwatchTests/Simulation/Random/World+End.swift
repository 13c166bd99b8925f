import Docwatch

/// What must hold once everything has come to rest.
extension World {
  var linesInCopies: [Line] { disk.copies.values.flatMap(\.lines) }

  func checkTheEnd() {
    note("the end; the copies hold \(disk.copies.values.map(\.lines))")
    checkTheFile()
    for app in apps { checkConvergence(of: app) }
    check(disk.temporaries.isEmpty && disk.unsaved.isEmpty, "No litter")
    check(disk.locks.isEmpty, "The lock is still held")
    check(disk.time.isIdle, "Quiet")
  }

  private func checkTheFile() {
    let file = disk.live?.lines ?? []
    checkNone(expectations.lost(from: Set(file + linesInCopies)), "No lost edit")
    checkNone(expectations.invented(in: file), "A line that nobody finished writing")
    checkNone(expectations.revived(in: file), "A removed line is back")
    checkNone(expectations.doubled(in: file), "A line is doubled")
    if Format.isText { checkNone(expectations.misplaced(in: file), "A line is out of place") }
    guard let content = disk.live?.content else { return }
    check(Format.isWellFormed(content, role: planner.role), "The file is malformed")
  }

  private func checkConvergence(of app: SimulatedApp<Format>) {
    let value = Format.value(of: disk.live?.lines ?? [], role: planner.role)
    check(app.core?.memory.value == value, "Converges: the value", app.lines)
    let status: DocumentStatus =
      !disk.copies.isEmpty ? .conflicted : disk.live == nil ? .missing : .saved
    check(app.core?.memory.status == status, "Converges: the status")
  }

  private func checkNone(_ lines: [Line], _ rule: String) {
    check(lines.isEmpty, rule, lines)
  }
}
