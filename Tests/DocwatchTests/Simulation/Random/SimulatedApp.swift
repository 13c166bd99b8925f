import Docwatch
import Foundation

/// One run of an app, from opening the document to closing it or crashing. For one thread only,
/// which makes it `Sendable`.
final class SimulatedApp<Format: LineFormat>: @unchecked Sendable {
  let name: String
  let process: SimulatedProcess
  unowned let world: World<Format>
  private(set) var core: DocumentCore<Format.Value>?
  private(set) var isClosing: Bool = false

  /// The changes that end with this process, as they are in no file and have not been acknowledged.
  var unwritten: (added: Set<Line>, removed: Set<Line>) = ([], [])
  /// The lines that it has added, and that no save has acknowledged.
  private var unacknowledged: Set<Line> = []
  /// The lines in all that it has synced.
  var synced: Set<Line> = []
  /// The edits that it has taken over from earlier runs.
  var claimed: [SimulatedEdit] = []
  /// Nil if it found no file.
  var lastRead: Data?
  /// What it has read before its document could be asked for its value.
  var readWhileOpening: [Line] = []
  private(set) var hasEdited: Bool = false

  var lines: [Line] { core.map { Format.lines(of: $0.memory.value) } ?? readWhileOpening }

  init(named name: String, in world: World<Format>) {
    self.name = name
    self.world = world
    process = SimulatedProcess(on: world.disk)
    process.beforeOperation = { [unowned self] in try self.world.interfere(with: self) }
    process.onEvent = { [unowned self] in handle($0) }
  }

  func open() {
    world.note("\(name) opens")
    let core = process.open(format: Format.format, default: Format.empty)
    self.core = core
    _ = core.memory.observe { [unowned self] change in
      guard let change else { return }
      world.tally.count(.merge, if: change.origin == .merge)
      world.check(!Format.lines(of: change.value).contains(.halfWritten), "Whole reads")
    }
  }

  func edit() {
    guard let core, process.isAlive else { return }
    core.memory.editing {
      guard let value = edited(core.memory.value) else { return }
      core.set(value)
      world.tally.count(.set)
    }
    core.memory.publish()
  }

  func transact() {
    let promised = Guarded(Promise())
    core?.transact { [weak self] value in
      guard let self, process.isAlive else { return }
      value = edited(value) ?? value
      world.tally.count(.transaction)
      promised.withLock { $0 = promise }
    } then: { [weak self] result in
      if case .success = result { self?.acknowledgeSave(promised.withLock { $0 }) }
    }
  }

  func save() {
    guard let core, process.isAlive else { return }
    world.note("\(name) asks for a save")
    core.reach(.saved) { [weak self, promise] failure in
      if failure == nil { self?.acknowledgeSave(promise) }
    }
  }

  /// The process ends as soon as the document is finished with.
  func close() {
    world.note("\(name) closes")
    isClosing = true
    core?.reach(.finished) { [weak self, promise] failure in
      guard let self, process.isAlive else { return }
      world.note("\(name) has closed: \(failure?.description ?? "ok")")
      world.tally.count(.close)
      // What could not be saved has been set aside.
      acknowledge(promise)
      let leavesFiles = world.disk.temporaries.values.contains { $0.owner === self.process }
      let isUnreadable = core?.memory.readFailure != nil
      world.check(!leavesFiles || failure != nil || isUnreadable, "No litter after closing")
      end()
    }
  }

  func end() {
    process.end()
    world.expectations.allow(.additionDiedUnsaved, for: unwritten.added)
    world.expectations.allow(.removalDiedUnsaved, for: unwritten.removed)
  }

  private func edited(_ value: Format.Value) -> Format.Value? {
    guard world.remainingEdits > 0, let edit = world.planner.edit(Format.lines(of: value)) else {
      return nil
    }
    world.record(edit, by: name)
    hasEdited = true
    if let added = edit.added {
      unwritten.added.insert(added)
      unacknowledged.insert(added)
    }
    if let removed = edit.removed { unwritten.removed.insert(removed) }
    return Format.value(of: edit.lines, role: world.planner.role)
  }

  /// The changes for which a call answers: those made before it.
  private struct Promise {
    var added: Set<Line> = []
    var removed: Set<Line> = []
  }

  private var promise: Promise { Promise(added: unacknowledged, removed: unwritten.removed) }

  private func acknowledgeSave(_ promise: Promise) {
    guard process.isAlive else { return }
    world.note("\(name) has saved")
    world.tally.count(.acknowledgedSave)
    let missing = promise.added.subtracting(synced).subtracting(world.linesInCopies)
      .filter { !world.expectations.isRemoved($0) }
    world.check(missing.isEmpty, "Durable", missing.sorted())
    acknowledge(promise)
  }

  private func acknowledge(_ promise: Promise) {
    unacknowledged.subtract(promise.added)
    unwritten.added.subtract(promise.added)
    unwritten.removed.subtract(promise.removed)
  }
}
