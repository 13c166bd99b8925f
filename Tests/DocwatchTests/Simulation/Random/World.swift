import Docwatch
import Foundation
import TestSupport

/// One or two apps and other programs take random turns at one document, also between any two of
/// an app's operations on the disk. The seed decides everything.
final class World<Format: LineFormat> {
  let disk: SimulatedDisk = SimulatedDisk()
  let expectations: Expectations = Expectations()
  let planner: EditPlanner
  let tally: Tally<Occurrence>
  var random: SeededRandom
  private(set) lazy var others: OtherPrograms<Format> = OtherPrograms(in: self)
  private(set) var apps: [SimulatedApp<Format>] = []
  /// Without a bound, the operations that each edit causes would keep on bringing more edits.
  private(set) var remainingEdits: Int
  /// Set for the end of the run, when nothing new is begun and nothing fails.
  private(set) var isCalm: Bool = false
  /// Whether a line has been changed or removed in a layout where that can meet another edit.
  var hasOverlappingEdits: Bool = false
  /// Whether an app has created the file while another program had it renamed away.
  var hasSaveInGap: Bool = false

  private let start: Instant
  /// Nil unless a trace is wanted, which is slow to keep.
  private(set) var trace: [String]?
  /// The rules that were broken, each with the lines that first broke it.
  private(set) var violations: [String: [Line]] = [:]

  init(seed: UInt64, tally: Tally<Occurrence>, keepsTrace: Bool) {
    self.tally = tally
    trace = keepsTrace ? [] : nil
    random = SeededRandom(seed: seed)
    planner = EditPlanner(layout: random.pick(Layout.allCases), seed: random.next())
    remainingEdits = 2 + random.below(24)
    start = disk.time.now
    disk.hasLeases = random.below(4) > 0
    disk.time.whileSleeping = { [unowned self] in
      others.step()
      disk.time.advance(by: .zero)
    }
  }

  func run() {
    begin(withApps: random.pick([["A"], ["A", "B"]]))
    var lastTurns = random.below(8)
    for _ in 0..<45 where remainingEdits > 0 || lastTurns > 0 {
      if remainingEdits <= 0 { lastTurns -= 1 }
      takeTurn()
      restartEndedApps()
    }
    isCalm = true
    others.finish()
    wait(.seconds(240))
    checkTheEnd()
    for app in apps { app.core?.close() }
    disk.time.removeAll()
  }

  private func begin(withApps names: [String]) {
    note("\(planner.layout), \(disk.hasLeases ? "with" : "without") leases")
    tally.count(.editsApart, if: planner.layout == .apart)
    tally.count(.onlyInsertions, if: planner.layout == .insertions)
    tally.count(.overlappingEdits, if: planner.layout == .overlapping)
    tally.count(.noLeases, if: !disk.hasLeases)
    tally.count(.twoApps, if: names.count == 2)
    if let lines = planner.firstLines() {
      disk.live = SimulatedDisk.Inode(Format.content(of: lines, role: planner.role))
      for line in lines { expectations.record(Edit(lines: lines, added: line)) }
      expectations.recordWrite(of: lines)
    }
    apps = names.map { SimulatedApp(named: $0, in: self) }
    for app in apps { app.open() }
    restartEndedApps()
  }

  private func takeTurn() {
    let app = random.pick(apps)
    switch random.below(21) {
    case 0..<5: app.edit()
    case 5..<11: others.step()
    case 11..<13: app.save()
    case 13: app.transact()
    case 14 where random.below(2) == 0: close(app)
    case 14..<18: disk.time.advance(by: .zero)
    default: wait(.milliseconds(random.pick([1, 30, 250, 3000, 6000])))
    }
  }

  /// Runs before each of an app's operations on the disk.
  func interfere(with app: SimulatedApp<Format>) throws {
    if isCalm { return }
    switch random.below(100) {
    case 0..<15: others.step()
    case 15..<19: random.pick(apps).edit()
    case 19..<22:
      note("an operation of \(app.name) fails")
      tally.count(.failure)
      throw SystemError(EIO)
    case 22 where random.below(3) == 0:
      note("\(app.name) crashes")
      tally.count(.crash)
      app.end()
    case 23..<31:
      // The other app runs in the middle of this one's pass, and so meets its lock.
      guard let other = apps.first(where: { $0 !== app }) else { return }
      if random.below(2) == 0 { other.save() }
      disk.time.advance(by: .zero)
    default: break
    }
  }

  private func close(_ app: SimulatedApp<Format>) {
    app.close()
    for _ in 0..<100 where app.process.isAlive { wait(.milliseconds(500)) }
    check(!app.process.isAlive, "Closing ends")
  }

  private func restartEndedApps() {
    while let index = apps.firstIndex(where: { !$0.process.isAlive }) {
      apps[index].core?.close()
      apps[index] = SimulatedApp(named: apps[index].name, in: self)
      apps[index].open()
    }
  }

  private func wait(_ duration: Duration) {
    let end = disk.time.now + duration
    while disk.time.now < end {
      others.finishUnlessLogging()
      // Less than the time after which an absence counts, so that no save is caught in its gap.
      let step: Duration = disk.time.isIdle || isCalm ? duration : .milliseconds(90)
      disk.time.advance(by: min(end - disk.time.now, step))
    }
  }

  // MARK: Keeping track

  func record(_ edit: Edit, by author: String) {
    note("\(author): \(edit.lines)")
    remainingEdits -= 1
    expectations.record(edit)
    if edit.removed != nil, planner.layout == .overlapping { hasOverlappingEdits = true }
    switch (edit.added.map(planner.role), edit.removed) {
    case (nil, _): tally.count(.removal)
    case (_, .some): tally.count(.change)
    case (.comment, nil): tally.count(.comment)
    case (.unknownKey, nil): tally.count(.unknownKey)
    case (.entry, nil): tally.count(.insertion)
    }
  }

  func note(_ event: @autoclosure () -> String) {
    guard trace != nil else { return }
    let file = disk.live.map { "\($0.lines)" } ?? "no file"
    let milliseconds = Int(((disk.time.now - start) / .milliseconds(1)).rounded())
    trace?.append("\(milliseconds) ms \(file) \(event())".replacing(", L", with: " L"))
  }

  func check(_ holds: Bool, _ rule: @autoclosure () -> String, _ lines: [Line] = []) {
    guard !holds, violations[rule()] == nil else { return }
    violations[rule()] = lines
    note("BROKEN: \(rule())")
  }
}
