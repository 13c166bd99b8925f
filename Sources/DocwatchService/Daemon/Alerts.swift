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
  /// Sync has merged a copy or given up on it by then, unless it cannot work.
  private static let longestMerge: Duration = .seconds(300)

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
    announceIfLasting(current.subtracting(known).subtracting(waiting), since: .now)
  }

  private func announceIfLasting(_ fresh: Set<Trouble>, since start: Instant) {
    if fresh.isEmpty { return }
    waiting.formUnion(fresh)
    queue.run(after: store.record.sync == nil ? HistoryJournal.flagDelay : .seconds(3)) { [self] in
      waiting.subtract(fresh)
      guard known != nil, let lasting = try? troubles().intersection(fresh) else { return }
      let isSyncDue = store.record.sync != nil && .now - start < Self.longestMerge
      let undecided = isSyncDue ? lasting.intersection((try? troublesLeftToSync()) ?? []) : []
      announceIfLasting(undecided, since: start)
      known?.formUnion(lasting.subtracting(undecided))
      announce(lasting.subtracting(undecided))
    }
  }

  /// Syncthing's copies that sync has not left to a person, and the overwrites of their files. Such a copy stays for some
  /// seconds even after its merge.
  private func troublesLeftToSync() throws -> Set<Trouble> {
    try store.read { history in
      let copies = try history.conflictCopies().filter {
        try ConflictName.document(ofSyncthingCopy: $0.name) != nil
          && history.origins(ofCopy: $0) == nil
      }
      let documents = Set(
        copies.compactMap { copy in
          ConflictName.document(ofSyncthingCopy: copy.name).map(copy.parent.appending)
        })
      let overwrites = try history.overwritten().filter { documents.contains($0.current) }
      return Set(
        copies.map(Trouble.conflict) + overwrites.map { .overwrite(version: $0.version.number) })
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
