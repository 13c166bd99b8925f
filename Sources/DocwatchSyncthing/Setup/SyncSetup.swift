import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

/// Carries out `docwatch sync`, which has no HTTP of its own.
package struct SyncSetup {
  private var record: ContainerRecord
  private let request: SyncRequest

  package static func answer(_ request: SyncRequest) -> SyncReport {
    do {
      var setup = SyncSetup(
        record: try ContainerRecord(request.container, in: Places.requireState()), request: request)
      switch request.verb {
      case .enable: return try setup.enable()
      case .disable: return try setup.disable()
      case .status: return setup.status()
      }
    } catch {
      var report = SyncReport()
      report.failure =
        (error as? Syncthing.Unavailable)?.description
        ?? DocwatchError(cannot: "set up sync for", request.container, error).description
      return report
    }
  }

  private func home() throws -> BytePath {
    try request.home ?? record.sync?.home ?? Endpoint.findHome()
  }

  private mutating func enable() throws -> SyncReport {
    let syncthing = try Syncthing(home: home(), container: record.root)
    if let old = record.sync, old.device != syncthing.device { _ = try disable() }
    try RecordFolder(root: record.root, device: syncthing.device).requireRealFolders()
    let wasEnabled = record.sync != nil
    do {
      return try enable(with: syncthing)
    } catch {
      if !wasEnabled { _ = try? disable() }
      throw error
    }
  }

  private mutating func enable(with syncthing: Syncthing) throws -> SyncReport {
    record.sync = ContainerRecord.Sync(home: try home(), device: syncthing.device)
    // First, so that no temporary file of the next steps is synced.
    let ignoreFile = IgnoreFile(inFolder: syncthing.folderRoot)
    try ignoreFile.addLines()
    let announcement = try RecordFolder(root: record.root, device: syncthing.device).announce()
    if !syncthing.folder.paused { try syncthing.scan([announcement]) }
    try record.save()
    var report = SyncReport()
    report.status = try StatusCheck(syncthing, record).report()
    report.files = [record.root.appending(announcement.parent), ignoreFile.path]
    return report
  }

  private mutating func disable() throws -> SyncReport {
    var report = SyncReport()
    guard let settings = record.sync.take() else { return report }
    try record.save()
    // The daemon has stopped writing records once it has answered.
    _ = try? DaemonControl(stateFolder: record.stateFolder).status()
    try HistoryStore(record, warn: Log.warn).write { try $0.clearSyncStates() }

    try RecordFolder(root: record.root, device: settings.device).requireRealFolders()
    let own = record.root.appending(SyncLayout.announcement(of: settings.device).parent)
    try own.removeTree()
    report.files = [own]
    if own.parent.entries.isEmpty { try own.parent.removeTree() }
    let others = ContainerRecord.all(in: record.stateFolder, warn: Log.warn).filter {
      $0.sync != nil
    }
    if let ignoreFile = IgnoreFile(around: record.root),
      !others.contains(where: { $0.root.isWithin(ignoreFile.path.parent) })
    {
      try ignoreFile.removeLines()
      report.files.append(ignoreFile.path)
    }
    // A Syncthing that is not running finds out when it starts.
    try? Syncthing(home: settings.home, container: record.root).scan([SyncLayout.folder])
    return report
  }

  private func status() -> SyncReport {
    var report = SyncReport()
    do {
      report.status = try StatusCheck(Syncthing(home: home(), container: record.root), record)
        .report()
    } catch {
      report.status.problems = [
        SyncStatus.Problem(
          "\(error)", fix: "Local work goes on, and is synced once that is mended.")
      ]
    }
    return report
  }
}
