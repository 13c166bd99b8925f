import Docwatch
import Foundation
import TestSupport

/// An app and other programs take random turns at one document, also between any two of the
/// document's operations. Every edit adds a line of its own, or removes one. For one thread only,
/// which makes it `Sendable`.
final class World: @unchecked Sendable {
  /// No other line has an H.
  private static let halfWritten: String = "HALF"
  private static let garbage: UInt8 = 0xFF

  private let disk: SimulatedDisk = SimulatedDisk()
  private let keepsLog: Bool
  private var random: SeededRandom
  private var core: DocumentCore<String>?
  /// The remaining steps of the other program that is at work.
  private var steps: [() -> Void] = []
  /// Whether that program may keep the file open past the bound.
  private var isLogging: Bool = false
  /// A writer that follows with no gap on one that was past the bound cannot be told from it, which
  /// is a stated limit of Whole reads.
  private var pausedUntil: Instant = .zero
  private var isCalm: Bool = false
  private var isDead: Bool = false

  private var lineCount: Int = 0
  /// Lines that must not be lost, those that may be lost in a crash, and those that must stay away.
  private var required: Set<String> = []
  private var unacknowledged: Set<String> = []
  private var removed: Set<String> = []
  /// Set by what can rightly bring a removed line back, or show a line twice.
  private var wasDisrupted: Bool = false
  private var appHasEdited: Bool = false
  private(set) var log: [String] = []
  private(set) var violations: [String] = []

  init(seed: UInt64, keepsLog: Bool) {
    self.keepsLog = keepsLog
    random = SeededRandom(seed: seed)
    if random.below(4) > 0 { disk.live = .init(content(of: (0..<4).map { _ in newLine() })) }
    required = Set(lines(disk.live))
    disk.beforeOperation = { [unowned self] in try interfere() }
    disk.time.whileSleeping = { [unowned self] in stepOther() }
  }

  func run() -> World {
    reopen()
    for _ in 0..<(5 + random.below(40)) {
      switch random.below(20) {
      case 0..<5: editInApp()
      case 5..<11: stepOther()
      case 11..<13: requestSave()
      case 13 where random.below(3) == 0: closeAndReopen()
      case 13..<17: disk.time.advance(by: .zero)
      default: wait(.milliseconds(random.pick([1, 30, 250, 3000, 6000])))
      }
      if isDead { reopen() }
    }
    isCalm = true
    while !steps.isEmpty { stepOther() }
    mendGarbage()
    wait(.seconds(120))
    if isDead { reopen() }
    wait(.seconds(120))
    checkTheEnd()
    core?.close()
    disk.time.crash()
    return self
  }

  // MARK: The app

  private func reopen() {
    note("open")
    isDead = true
    core?.close()
    disk.time.crash()
    (isDead, unacknowledged, core) = (false, [], nil)
    // A first load cannot know of a save whose middle step it meets.
    while disk.live == nil, !steps.isEmpty { stepOther() }
    let core = disk.open()
    self.core = core
    _ = core.memory.observe { [unowned self] change in
      check(change?.value.utf8.contains(UInt8(ascii: "H")) != true, "Whole reads")
    }
  }

  private func editInApp() {
    guard let core, !isDead else { return }
    core.memory.editing {
      let (edited, added, dropped) = edit(lines(of: core.memory.snapshot.value))
      note("app: \(edited.joined(separator: " "))")
      core.set(String(decoding: content(of: edited), as: UTF8.self))
      if let added { unacknowledged.insert(added) }
      if let dropped { forget(dropped) }
    }
    appHasEdited = true
    core.memory.publish()
  }

  private func requestSave() {
    let promised = unacknowledged
    note("save")
    core?.reach(.saved) { [unowned self] failure in
      note("saved: \(failure?.description ?? "ok")")
      guard failure == nil, !isDead else { return }
      let unsynced = promised.subtracting(removed).subtracting(lines(.init(disk.synced)))
        .subtracting(disk.copies.values.flatMap(lines))
      check(unsynced.isEmpty, "Durable: \(unsynced)")
      acknowledge(promised)
    }
  }

  private func closeAndReopen() {
    let (promised, isClosed) = (unacknowledged, Guarded(false))
    note("close")
    core?.reach(.finished) { [unowned self] _ in
      if !isDead { acknowledge(promised) }
      isClosed.withLock { $0 = true }
    }
    for _ in 0..<100 where !isClosed.withLock({ $0 }) { wait(.milliseconds(500)) }
    check(isDead || isClosed.withLock { $0 }, "Closing ends")
    wasDisrupted = wasDisrupted || core?.isDirty == true || !disk.unsaved.isEmpty
    reopen()
  }

  private func acknowledge(_ lines: Set<String>) {
    required.formUnion(lines.intersection(unacknowledged))
    unacknowledged.subtract(lines)
  }

  private func interfere() throws {
    if !isCalm, !isDead {
      switch random.below(100) {
      case 0..<15: stepOther()
      case 15..<19: editInApp()
      case 19..<22:
        note("failure")
        throw SystemError(EIO)
      case 22 where random.below(3) == 0:
        note("crash")
        (isDead, wasDisrupted) = (true, true)
      default: break
      }
    }
    if isDead { throw SystemError(EIO) }
  }

  /// Only a logger is slow. Any other program finishes its save within the bounds.
  private func wait(_ duration: Duration) {
    let end = disk.time.now + duration
    while disk.time.now < end, !isDead {
      while !steps.isEmpty, !isLogging { stepOther() }
      let isQuiet = disk.time.isIdle || isCalm
      disk.time.advance(
        by: isQuiet ? end - disk.time.now : min(end - disk.time.now, .milliseconds(90)))
    }
  }

  // MARK: Other programs

  private func stepOther() {
    if steps.isEmpty, !isCalm, disk.time.now >= pausedUntil { beginOther() }
    if !steps.isEmpty { steps.removeFirst()() }
  }

  private func beginOther() {
    (isLogging, disk.isAppendOnly) = (false, false)
    guard disk.live?.content.contains(Self.garbage) != true else { return mendGarbage() }
    let (edited, added, dropped) = edit(lines(disk.live))
    let finish: () -> Void = { [unowned self] in
      if let added { required.insert(added) }
      if let dropped { forget(dropped) }
    }
    switch random.below(20) {
    case 0..<7: beginAppending()
    case 7..<11:
      note("rename over: \(edited.joined(separator: " "))")
      disk.live = .init(content(of: edited))
      finish()
      disk.hint(.done)
    case 11..<15:
      note("rewrite: \(edited.joined(separator: " "))")
      steps = rewrite(to: edited, then: finish)
    case 15..<18:
      note("rename away, then write: \(edited.joined(separator: " "))")
      steps = [
        { [unowned self] in
          // A document that has never seen a file cannot know of this gap.
          if disk.live != nil { wasDisrupted = true }
          for line in lines(disk.live) where !edited.contains(line) { forget(line) }
          steps = rewrite(to: edited, then: finish)
        }
      ]
      disk.live = nil
      disk.hint(.done)
    case 18:
      note("delete")
      for line in lines(disk.live) { forget(line) }
      (disk.live, wasDisrupted) = (nil, true)
      disk.hint(.done)
    default:
      note("garbage")
      disk.live = .init((disk.live?.content ?? Data()) + [Self.garbage])
      disk.hint(.done)
    }
  }

  private func openForWriting() -> SimulatedDisk.Inode {
    let inode = disk.live ?? .init(Data())
    disk.live = inode
    inode.writers += 1
    return inode
  }

  private func write(to inode: SimulatedDisk.Inode, _ content: Data, closing: Bool) {
    inode.content = content
    if closing { inode.writers -= 1 }
    if inode === disk.live { disk.hint(closing ? .done : .working) }
  }

  private func rewrite(to edited: [String], then finish: @escaping () -> Void) -> [() -> Void] {
    let inode = openForWriting()
    write(to: inode, Data(), closing: false)
    let half = content(of: edited.prefix(1) + [Self.halfWritten])
    return [
      { [unowned self] in write(to: inode, half, closing: false) },
      { [unowned self] in
        note("rewritten")
        write(to: inode, content(of: edited), closing: true)
        finish()
      },
    ]
  }

  private func beginAppending() {
    let inode = openForWriting()
    (isLogging, disk.isAppendOnly) = (random.below(2) == 0, true)
    let start = disk.time.now
    let count = isLogging ? 4 : 1
    steps = (1...count).map { number in
      { [unowned self] in
        let line = newLine()
        note("append \(line)")
        write(to: inode, inode.content + content(of: [line]), closing: number == count)
        required.insert(line)
        if disk.time.now - start >= .seconds(5) { pausedUntil = disk.time.now + .milliseconds(1) }
      }
    }
  }

  private func mendGarbage() {
    guard let content = disk.live?.content, content.contains(Self.garbage) else { return }
    note("mend")
    disk.live = .init(content.filter { $0 != Self.garbage })
    disk.hint(.done)
  }

  // MARK: Lines

  private func newLine() -> String {
    lineCount += 1
    return "L\(lineCount)"
  }

  private func edit(_ lines: [String]) -> (lines: [String], added: String?, dropped: String?) {
    var lines = lines
    if lines.count > 1, random.below(4) == 0 {
      let dropped = lines.remove(at: random.below(lines.count))
      return (lines, nil, dropped)
    }
    let line = newLine()
    lines.insert(line, at: random.pick([lines.count, random.below(lines.count + 1)]))
    return (lines, line, nil)
  }

  private func forget(_ line: String) {
    unacknowledged.remove(line)
    removed.insert(line)
  }

  private func content(of lines: [String]) -> Data { Data(lines.map { $0 + "\n" }.joined().utf8) }

  private func lines(of text: String) -> [String] {
    lines(in: Array(text.utf8))
  }

  private func lines(in bytes: [UInt8]) -> [String] {
    bytes.split { $0 == 10 || $0 > 127 }.map { String(decoding: $0, as: UTF8.self) }
  }

  private func lines(_ inode: SimulatedDisk.Inode?) -> [String] {
    lines(in: Array(inode?.content ?? Data()))
  }

  // MARK: Checks

  private func note(_ event: @autoclosure () -> String) {
    guard keepsLog, violations.isEmpty else { return }
    log.append(
      "\(disk.time.now - Instant.zero) [\(lines(disk.live).joined(separator: " "))] \(event())")
  }

  private func check(_ holds: Bool, _ guarantee: @autoclosure () -> String) {
    if !holds { violations.append(guarantee()) }
  }

  private func checkTheEnd() {
    note("end; copies \(disk.copies.values.map(lines))")
    let inFile = lines(disk.live)
    let lost = required.union(unacknowledged).subtracting(removed).subtracting(inFile)
      .subtracting(disk.copies.values.flatMap(lines))
    check(lost.isEmpty, "No lost edit: \(lost)")
    check(!inFile.contains(Self.halfWritten), "Whole reads")
    check(core?.memory.value == disk.text ?? "", "Converges")
    let status: DocumentStatus =
      !disk.copies.isEmpty ? .conflicted : disk.live == nil ? .missing : .saved
    check(core?.memory.status == status, "Converges: \(String(describing: core?.memory.status))")
    check(disk.temporaries.isEmpty && disk.unsaved.isEmpty, "No litter")
    check(disk.time.isIdle, "Quiet")
    check(appHasEdited || disk.writeCount == 0, "Hands off")
    guard !wasDisrupted, disk.copies.isEmpty else { return }
    check(removed.isDisjoint(with: inFile), "A removed line is back")
    check(Set(inFile).count == inFile.count, "A line is doubled")
  }
}
