import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace

/// How the daemon stands to one container.
package enum DaemonPresence {
  /// None runs, or the container is not registered.
  case absent
  /// One runs, but did not answer.
  case silent
  case watching(DaemonStatus.Container)

  package var watch: DaemonStatus.Container? {
    if case .watching(let watch) = self { watch } else { nil }
  }
}

/// Bringing history up to date, before a command reads it.
extension Workspace {
  /// Through the daemon if that watches, and else by a scan.
  @discardableResult
  package func refresh() throws -> DaemonPresence {
    askApps()
    guard hasHistory else {
      if let move = ContainerRecord.moved(toOrAround: folder, in: record.stateFolder) {
        let sentence =
          "\(move.to) was \(move.record.root), which has a history. `docwatch add` there takes it over."
        store.warn(DocwatchError(.noHistory, about: move.to, sentence))
      }
      return .absent
    }
    let daemon = askDaemon()
    isStale = daemon.watch?.warning != nil
    do {
      if store.exists { try store.recoverTimes() }
      if daemon.watch == nil { try ContainerRecorder(store, warn: store.warn).catchUp() }
    } catch let error as DocwatchError where error.code != .newerFormat {
      // What is in history can be read all the same, and is needed most when the disk is gone.
      isStale = true
      store.warn(error)
    }
    return daemon
  }

  /// As `refresh()`, for a command that has nothing to work on without history.
  package func requireHistory() throws {
    try refresh()
    guard hasHistory else {
      throw DocwatchError(.noHistory, cannot: "use the history of", folder, "it has none")
        .adding("`docwatch add` starts one.")
    }
  }

  /// Returns once a daemon that watches the container has recorded all so far.
  package func askDaemon() -> DaemonPresence {
    guard record.isRegistered else { return .absent }
    do {
      let status = try DaemonControl(stateFolder: record.stateFolder).barrier(record.root)
      guard let watch = status?.containers.first else { return .absent }
      if let warning = watch.warning {
        store.warn(DocwatchError(.system, about: record.root, warning))
      }
      return .watching(watch)
    } catch {
      store.warn(error)
      return .silent
    }
  }
}
