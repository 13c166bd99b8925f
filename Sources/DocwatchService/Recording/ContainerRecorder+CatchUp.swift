import DocwatchHistory
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// Finding what changed while nobody watched.
extension ContainerRecorder {
  /// Brings the history up to date without a running watcher: all of a registered container, and
  /// of any other the files that are in its history already.
  package func catchUp(progress: WorkProgress.Handler = { _ in }) throws {
    var listing: [BytePath] = []
    var links: [BytePath] = []
    if store.record.isRegistered {
      try checkRoot()
      let watcher = try DirectoryWatcher(listing: root, ignoring: store.record.ignoreRules)
      listing = watcher.files().map(\.bytePath)
      links = watcher.otherLinks()
    }
    try catchUp(with: listing, progress: progress)
    _ = try catchUpOnFolders(files: listing, links: links)
    while !pathsThatHoldBarriers.isEmpty, let nextTry {
      SystemClock().nap(until: nextTry)
      try record(reported: [])
    }
  }

  /// `listing` is sorted. Files whose stamps are as recorded are not read.
  func catchUp(with listing: [BytePath], progress: WorkProgress.Handler = { _ in }) throws {
    try checkRoot()
    let epoch = try store.read { try $0.fact(.epoch) }
    let looks = try differences(from: listing)
    try record(looks) { progress(WorkProgress("Recording files", count: ($0, looks.count))) }
    // A history that has replaced a damaged one meanwhile lacks the files that had not changed.
    guard try store.read({ try $0.fact(.epoch) }) == epoch else {
      return try catchUp(with: listing, progress: progress)
    }
    if store.record.isRegistered, try store.read({ try $0.fact(.scannedAt) }) == nil {
      try store.write { try $0.set(.scannedAt, to: Timestamp.now.nanoseconds) }
    }
    try store.tidyIfDue()
  }

  /// The files that are new, gone, or not as history has them.
  private func differences(from listing: [BytePath]) throws -> [PendingRead] {
    var changed: [PendingRead] = []
    var missing: [HistoryTransaction.KnownFile] = []
    var rest = listing[...]
    var last: BytePath = ""
    let shortcuts = PathShortcuts()
    while case let page = try store.read({ try $0.knownFiles(after: last, limit: 2000) }),
      let end = page.last
    {
      for known in page {
        while let path = rest.first, path < known.path {
          changed.append(PendingRead(path: rest.removeFirst()))
        }
        let isListed = rest.first == known.path
        if isListed { rest.removeFirst() }
        guard isListed || !store.record.isRegistered,
          let stamp = store.record.currentStamp(of: known.path, through: shortcuts)
        else {
          missing.append(known)
          continue
        }
        if !known.isCurrent(stamp) { changed.append(PendingRead(path: known.path)) }
      }
      last = end.path
    }
    changed += rest.map { PendingRead(path: $0) }
    return pairingRenames(changed, missing)
  }

  private func pairingRenames(_ changed: [PendingRead], _ missing: [HistoryTransaction.KnownFile])
    -> [PendingRead]
  {
    var departures: [Int: BytePath] = [:]
    // A link that is left without its target has the identity that the target had.
    for file in missing
    where store.record.currentStamp(of: file.path) == nil
      && (try? root.appending(file.path).linkTarget()) == nil
    {
      if let identity = file.identity { departures[identity] = file.path }
    }
    var looks = changed
    for index in looks.indices where !departures.isEmpty {
      guard let identity = store.record.currentStamp(of: looks[index].path)?.identity.stored else {
        continue
      }
      looks[index].source = departures.removeValue(forKey: identity)
    }
    let sources = Set(looks.compactMap(\.source))
    return looks
      + missing.filter { !sources.contains($0.path) }.map {
        PendingRead(path: $0.path, isDeletion: true)
      }
  }
}
