import DocwatchHistory
import DocwatchSystem
import DocwatchWatcher

/// Decides whether and where the documents of an app's container are recorded.
package final class ContainerHistory: Sendable {
  package let journal: HistoryJournal
  package let app: String
  let stateFolder: BytePath?
  private let root: BytePath
  private let canonicalRoot: BytePath

  /// `isAppContainer` tells an app's own container from just any folder.
  package init(
    root: BytePath, app: String, isAppContainer: Bool, stateFolder: BytePath?,
    options: ContainerOptions,
    loop: EventLoop, showFlags: @escaping @Sendable (HistoryJournal.Flags) -> Void
  ) {
    (self.root, self.app, self.stateFolder) = (root, app, stateFolder)
    let (canonicalRoot, policy) = (root.canonical(), options.history)
    self.canonicalRoot = canonicalRoot
    let isWanted = policy.isOn ?? isAppContainer
    let warn: @Sendable (DocwatchError) -> Void = { options.warn($0, on: loop) }
    // Its work at exit has to come after the last saves.
    _ = UnfinishedDocuments.process
    journal = HistoryJournal(
      loop: loop, warn: warn,
      locate: {
        guard let stateFolder, policy.isOn != false else { return nil }
        do throws(DocwatchError) {
          let record = try Self.record(of: canonicalRoot, in: stateFolder, limits: policy.limits)
          return isWanted || record.isRegistered ? record : nil
        } catch {
          if isWanted { warn(error) }
          throw error
        }
      },
      filter: { record in
        var rules = IgnoreRules(usesDefaults: false)
        rules.usesGitignore = record.usesGitignore
        return rules.filter(in: record.root)
      }, showFlags: showFlags)
  }

  /// That of the registered container around `root`, or else its own, with the app's limits.
  private static func record(of root: BytePath, in stateFolder: BytePath, limits: HistoryLimits?)
    throws(DocwatchError) -> ContainerRecord
  {
    let governing = try ContainerRecord.governing(root, in: stateFolder)
    if governing.isRegistered { return governing }
    var record = try ContainerRecord(root, in: stateFolder)
    if let limits, limits != record.limits {
      record.limits = limits
      try record.save()
    }
    return record
  }

  func concerns(_ folder: BytePath) -> Bool {
    let place = journal.record?.root ?? canonicalRoot
    return place.isWithin(folder) || folder.isWithin(place)
  }

  /// A document's path as history and the command line spell it.
  package func place(of document: BytePath) -> BytePath {
    document.relative(to: root).map(canonicalRoot.appending) ?? document
  }

  /// Read afresh, since sync can be enabled while an app runs.
  var isSynced: Bool {
    guard let record = journal.record else { return false }
    return (try? ContainerRecord(record.root, in: record.stateFolder))?.sync != nil
  }

  /// Nil while history is off.
  package var sink: VersionSink? {
    guard journal.record != nil else { return nil }
    return { [self] in journal.note($0.attributed(to: .app, by: app).mappingPaths(place)) }
  }
}
