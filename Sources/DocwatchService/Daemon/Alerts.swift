import DocwatchHistory
import DocwatchStorage
import DocwatchSystem

/// Tells of a container's new conflicts and overwrites: in the log, and through its command.
///
/// Confined to the container's queue, which makes it `Sendable`.
final class Alerts: @unchecked Sendable {
  private enum Trouble: Hashable {
    case conflict(copy: BytePath)
    case overwrite(version: Int)
  }

  /// A sentence, and a line of JSON.
  private typealias Notice = (message: String, details: String)

  /// More at once than this are announced as one.
  private static let mostAtOnce: Int = 5

  private let store: HistoryStore
  private let queue: SerialQueue
  /// So that a command that hangs holds up nothing but the next.
  private var commands: SerialQueue?
  private var known: Set<Trouble>?
  private var waiting: Set<Trouble> = []

  init(_ store: HistoryStore, queue: SerialQueue) {
    self.store = store
    self.queue = queue
  }

  /// What history holds before the first catch-up is no news.
  func start() throws {
    if known == nil { known = try troubles() }
  }

  func stop() {
    known = nil
  }

  /// An app may yet own up to what looks like an overwrite, and sync merges most conflicts. So only
  /// what lasts a moment is announced.
  func review() throws {
    queue.assertIsCurrent()
    guard let known else { return }
    let current = try troubles()
    self.known = known.intersection(current)
    let fresh = current.subtracting(known).subtracting(waiting)
    if fresh.isEmpty { return }
    waiting.formUnion(fresh)
    queue.run(after: store.record.sync == nil ? HistoryJournal.flagDelay : .seconds(3)) { [self] in
      waiting.subtract(fresh)
      guard self.known != nil, let lasting = try? troubles().intersection(fresh) else { return }
      self.known?.formUnion(lasting)
      announce(lasting)
    }
  }

  private func troubles() throws -> Set<Trouble> {
    try store.read { transaction in
      Set(try transaction.conflictCopies().map(Trouble.conflict))
        .union(try transaction.overwrittenNumbers().map(Trouble.overwrite))
    }
  }

  private func announce(_ troubles: Set<Trouble>) {
    let root = store.record.root
    let flags = (try? store.read { try $0.overwritten() }) ?? []
    let conflicts = troubles.compactMap { trouble -> Notice? in
      if case .conflict(let copy) = trouble { notice(ofConflict: copy) } else { nil }
    }
    let overwrites = flags.filter { troubles.contains(.overwrite(version: $0.version.number)) }
    var notices = (conflicts + overwrites.map(notice)).sorted { $0.message < $1.message }
    for notice in notices { Log.write(notice.message) }
    if notices.count > Self.mostAtOnce {
      let message = "\(notices.count) conflicts or overwrites in \(root). See `docwatch status`."
      notices = [(message, notices.map(\.details).joined())]
    }
    guard !store.record.notify.isEmpty else { return }
    commands = commands ?? (try? SerialQueue())
    for notice in notices {
      commands?.run { [command = store.record.notify] in
        do {
          try ChildProgram(command + [BytePath(notice.message)]).run(input: notice.details)
        } catch {
          Log.warn(error)
        }
      }
    }
  }

  private func notice(ofConflict copy: BytePath) -> Notice {
    let root = store.record.root
    let document = ConflictName.document(of: root.appending(copy))
    let details = JSONLine { line in
      line.add("container", bytes: root.bytes)
      line.add("event", "conflict")
      line.add("path", bytes: document.relative(to: root)?.bytes)
      line.add("copy", bytes: copy.bytes)
    }
    return ("Conflicting edits of \(document). See `docwatch conflicts`.", details.text)
  }

  private func notice(ofOverwritten version: DocumentVersion, at path: BytePath) -> Notice {
    let root = store.record.root
    let details = JSONLine { line in
      line.add("container", bytes: root.bytes)
      line.add("event", "overwritten")
      line.add("path", bytes: path.bytes)
      line.add("version", version.id)
    }
    return (
      "An edit of \(root.appending(path)) was overwritten. See `docwatch rescue`.", details.text
    )
  }
}
