import DocwatchFiles
import DocwatchHistory
import DocwatchWatcher

/// Decides whether and where the documents of an app's container are recorded.
package final class ContainerHistory: Sendable {
  package let journal: HistoryJournal
  package let app: String
  let stateFolder: BytePath?
  private let root: BytePath
  private let canonicalRoot: BytePath
  private let isWanted: Bool
  private let policy: HistoryPolicy
  private let warn: @Sendable (DocwatchError) -> Void

  /// `isApps` tells an app's own container from just any folder.
  init(
    root: BytePath, app: String, isApps: Bool, stateFolder: BytePath?, options: ContainerOptions,
    loop: EventLoop, showFlags: @escaping @Sendable (HistoryJournal.Flags) -> Void
  ) {
    (self.root, self.app, self.stateFolder) = (root, app, stateFolder)
    canonicalRoot = root.canonical()
    policy = options.history
    isWanted = policy.isOn ?? isApps
    warn = { options.warn($0, on: loop) }
    // Its work at exit has to come after the last saves.
    _ = UnfinishedDocuments.process
    journal = HistoryJournal(
      loop: loop, warn: warn, filter: { IgnoreRules(usesDefaults: false).filter(in: $0) },
      showFlags: showFlags)
    refresh()
  }

  /// Looks again at what the state folder says, which `docwatch add` and `remove` change.
  func refresh() {
    guard let stateFolder, policy.isOn != false else { return }
    do {
      var record = try ContainerRecord.governing(canonicalRoot, in: stateFolder)
      if !record.isRegistered, record.root != canonicalRoot {
        record = try ContainerRecord(canonicalRoot, in: stateFolder)
      }
      if !record.isRegistered, let limits = policy.limits, limits != record.limits {
        record.limits = limits
        try record.save()
      }
      journal.record = isWanted || record.isRegistered ? record : nil
    } catch {
      if isWanted { warn(error) }
    }
  }

  func concerns(_ folder: BytePath) -> Bool {
    let place = journal.record?.root ?? canonicalRoot
    return place.isWithin(folder) || folder.isWithin(place)
  }

  /// A document's path as history and the command line spell it.
  package func place(of document: BytePath) -> BytePath {
    document.relative(to: root).map(canonicalRoot.appending) ?? document
  }

  /// Nil while history is off.
  package var witness: Witness? {
    guard journal.record != nil else { return nil }
    return { [self] sighting in
      var sighting = sighting
      (sighting.path, sighting.source) = (place(of: sighting.path), sighting.source.map(place))
      if sighting.origin != .external { sighting.app = app }
      journal.note(sighting)
    }
  }
}
