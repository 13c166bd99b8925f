import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

/// How `add` gives a folder the history that it had under another path.
extension Command {
  /// The record of the path that this folder had before.
  static func predecessor(of record: ContainerRecord, _ invocation: Invocation) throws
    -> ContainerRecord?
  {
    let hasHistory = HistoryStore(record, warn: Terminal.errors.warn).exists
    guard let path = invocation[.from] else {
      guard let move = ContainerRecord.moved(toOrAround: record.root, in: record.stateFolder),
        move.to == record.root
      else { return nil }
      guard hasHistory else { return move.record }
      Terminal.errors.report(
        "This folder was \(move.record.root), but has a history of its own here. `docwatch -C \(move.record.root.text.asShellWord) log` reads the old one."
      )
      return nil
    }
    // The old path can be a link to the new place by now.
    let spelled = try path.absolute()
    let candidates = [
      spelled, spelled.parent.canonical().appending(spelled.name), spelled.canonical(),
    ].filter { $0 != record.root }
    let old = try candidates.map { try ContainerRecord($0, in: record.stateFolder) }.first(
      where: \.isStored)
    func refuse(_ code: DocwatchError.Code, _ reason: String) -> DocwatchError {
      DocwatchError(code, cannot: "take over the history of", path, reason)
    }
    guard let old else {
      throw refuse(.notFound, "it has none; `docwatch daemon status` lists the registered folders")
    }
    if hasHistory {
      throw refuse(
        .alreadyExists, "\(record.root) has its own, which `docwatch remove --purge` erases")
    }
    if old.sync != nil, (try? FileStatus(of: old.root))?.kind == .folder {
      throw refuse(.busy, "sync is enabled there; run `docwatch sync disable` first")
    }
    return old
  }

  static func takeOver(_ predecessor: ContainerRecord, for record: inout ContainerRecord) throws {
    var old = predecessor
    try old.unregister(warn: Terminal.errors.warn)
    try record.takeOver(old)
    Terminal.errors.report("Took over the history of \(old.root).")
  }
}
