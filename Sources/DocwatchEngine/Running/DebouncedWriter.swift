import DocwatchSystem

/// Collects a container's dirty documents, and has them saved together once edits pause, or once
/// the oldest has waited long enough.
final class DebouncedWriter: Sendable {
  private struct Batch {
    var documents: [ObjectIdentifier: any OpenDocument] = [:]
    var firstEdit: Instant = .zero
    var lastEdit: Instant = .zero
    var lastEdited: ObjectIdentifier?
  }

  private let scheduler: any Scheduler
  let isOn: Bool
  private let debounce: Duration
  private let maximumDelay: Duration
  private let batch: Guarded<Batch> = Guarded(Batch())

  init(scheduler: any Scheduler, options: ContainerOptions) {
    self.scheduler = scheduler
    isOn = options.saving == .automatic
    debounce = options.debounce
    maximumDelay = options.maximumDelay
  }

  /// Only the first edit of a batch sets a timer. The timer looks for later ones when it rings.
  func noteEdit(of document: any OpenDocument) {
    guard isOn else { return }
    let now = scheduler.now
    let isFirst = batch.withLock { batch in
      let isFirst = batch.documents.isEmpty
      if isFirst { batch.firstEdit = now }
      batch.lastEdit = now
      let identity = ObjectIdentifier(document)
      if batch.lastEdited != identity { batch.documents[identity] = document }
      batch.lastEdited = identity
      return isFirst
    }
    if isFirst { _ = scheduler.schedule(at: now + min(debounce, maximumDelay), ring) }
  }

  @Sendable private func ring() {
    let now = scheduler.now
    let (due, documents) = batch.withLock { batch in
      let due = min(batch.lastEdit + debounce, batch.firstEdit + maximumDelay)
      guard due <= now else { return (due, [any OpenDocument]()) }
      defer { batch = Batch() }
      return (due, Array(batch.documents.values))
    }
    if due > now { _ = scheduler.schedule(at: due, ring) }
    for document in documents { document.saveSoon() }
  }
}
