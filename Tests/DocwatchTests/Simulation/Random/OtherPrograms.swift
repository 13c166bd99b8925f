import Docwatch
import Foundation

/// Editors, shells and loggers that know nothing of Docwatch. One is at work at a time, and takes
/// its save a step at a time.
final class OtherPrograms<Format: LineFormat> {
  private unowned let world: World<Format>
  private let disk: SimulatedDisk
  private let options: WatchOptions = WatchOptions()
  /// The remaining steps of the program that is at work.
  private var steps: [() -> Void] = []
  /// Whether that program may keep the file open past the writer timeout.
  private var isLogging: Bool = false
  /// A writer that follows with no gap on one that was past the timeout cannot be told from it,
  /// which is a stated limit of Whole reads.
  private var pausedUntil: Instant = .zero
  /// Whether the file has been renamed away, and the new one is yet to be opened.
  private(set) var isInGap: Bool = false

  init(in world: World<Format>) {
    self.world = world
    disk = world.disk
  }

  func step() {
    if steps.isEmpty, !world.isCalm, world.remainingEdits > 0, disk.time.now >= pausedUntil {
      begin()
    }
    if !steps.isEmpty { steps.removeFirst()() }
  }

  /// Only a logger is slow. Any other program finishes its save before time passes.
  func finishUnlessLogging() {
    while !steps.isEmpty, !isLogging { step() }
  }

  func finish() {
    while !steps.isEmpty { step() }
    mendGarbage()
  }

  private func begin() {
    isLogging = false
    disk.isAppendOnly = false
    guard disk.live?.hasGarbage != true else { return mendGarbage() }
    switch world.random.below(20) {
    case 0..<7 where Format.isText: beginAppending()
    case 0..<3, 7..<11: renameOver()
    case 3..<7, 11..<15: if let lines = edit(as: .rewrite) { beginRewriting(to: lines) }
    case 15..<18: renameAway()
    case 18: if world.planner.layout == .overlapping { delete() }
    default: writeGarbage()
    }
  }

  /// Reads the file, and returns what to write.
  private func edit(as method: Occurrence) -> [Line]? {
    let lines = disk.live?.lines ?? []
    let annotates = !Format.isText && world.random.below(3) == 0
    guard let edit = annotates ? world.planner.annotate(lines) : world.planner.edit(lines) else {
      return nil
    }
    world.record(edit, by: "\(method)")
    world.expectations.recordWrite(of: edit.lines)
    world.tally.count(method)
    return edit.lines
  }

  private func content(of lines: [Line]) -> Data {
    Format.content(of: lines, role: world.planner.role)
  }

  private func replaceFile(with content: Data?) {
    disk.live = content.map(SimulatedDisk.Inode.init)
    disk.hint(.done)
  }

  private func renameOver() {
    if let lines = edit(as: .renameOver) { replaceFile(with: content(of: lines)) }
  }

  private func renameAway() {
    guard let lines = edit(as: .renameAway) else { return }
    replaceFile(with: nil)
    isInGap = true
    // The first step is taken at once, so the gap needs one of its own.
    steps = [
      {},
      { [unowned self] in
        isInGap = false
        if let saved = disk.live?.lines { overwrite(saved, with: lines) }
        beginRewriting(to: lines)
      },
    ]
  }

  /// An app that has never seen the file cannot know of the gap, and has saved in it.
  private func overwrite(_ saved: [Line], with lines: [Line]) {
    let dropped = saved.filter { !lines.contains($0) }
    let restored = lines.filter { !saved.contains($0) }
    world.expectations.recordRemoval(of: dropped)
    world.expectations.allow(.staleWriter, for: dropped + restored)
  }

  private func delete() {
    guard let lines = disk.live?.lines else { return }
    world.note("the file is deleted")
    world.tally.count(.deletion)
    world.expectations.recordRemoval(of: lines)
    world.hasOverlappingEdits = true
    replaceFile(with: nil)
  }

  private func writeGarbage() {
    world.note("garbage is written")
    world.tally.count(.garbage)
    replaceFile(with: (disk.live?.content ?? content(of: [])) + [SimulatedDisk.Inode.garbage])
  }

  private func mendGarbage() {
    guard let live = disk.live, live.hasGarbage else { return }
    world.note("the garbage is removed")
    replaceFile(with: live.content.filter { $0 != SimulatedDisk.Inode.garbage })
  }

  private func openForWriting() -> SimulatedDisk.Inode {
    let inode = disk.live ?? SimulatedDisk.Inode(Data())
    disk.live = inode
    inode.writers += 1
    return inode
  }

  private func write(_ content: Data, to inode: SimulatedDisk.Inode, closing: Bool) {
    inode.content = content
    if closing { inode.writers -= 1 }
    if inode === disk.live {
      disk.hint(closing ? .done : .working)
    } else {
      world.tally.count(.writeToDisplacedFile)
    }
  }

  private func beginRewriting(to lines: [Line]) {
    let inode = openForWriting()
    write(Data(), to: inode, closing: false)
    // It decodes in either format, so only the judge of whole files can keep it out.
    let half = content(of: lines.prefix(1) + [.halfWritten])
    steps = [
      { [unowned self] in write(half, to: inode, closing: false) },
      { [unowned self] in
        world.note("the rewrite ends\(inode === disk.live ? "" : ", in a displaced file")")
        write(content(of: lines), to: inode, closing: true)
      },
    ]
  }

  private func beginAppending() {
    let inode = openForWriting()
    isLogging = world.random.below(2) == 0
    disk.isAppendOnly = true
    let start = disk.time.now
    var lastWrite = start
    var hasPaused = false
    let count = isLogging ? 4 : 1
    steps = (1...count).map { number in
      { [unowned self] in
        let line = append(to: inode, closing: number == count)
        hasPaused = hasPaused || disk.time.now - lastWrite >= options.settleTime
        lastWrite = disk.time.now
        if !disk.hasLeases, inode !== disk.live, hasPaused || inode.wasRemovedAsLitter {
          world.expectations.allow(.writerPausedUnseen, for: [line])
        }
        guard disk.time.now - start >= options.writerTimeout else { return }
        world.tally.count(.writerPastTimeout)
        pausedUntil = disk.time.now + .milliseconds(1)
      }
    }
  }

  private func append(to inode: SimulatedDisk.Inode, closing: Bool) -> Line {
    let line = world.planner.newLine()
    let author = inode === disk.live ? "append" : "append to a displaced file"
    world.record(Edit(lines: inode.lines + [line], added: line), by: author)
    world.expectations.recordWrite(of: [line])
    world.tally.count(.append)
    write(inode.content + content(of: [line]), to: inode, closing: closing)
    return line
  }
}
