import DocwatchEngine
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Carrying out the restore of a folder. Its plain steps go through a `BatchSave`, and the others one by one.
extension Workspace {
  typealias BatchResults = [BytePath: Result<SaveResult, DocwatchError>]

  /// Below the least, syncing a whole filesystem can cost more than it saves.
  private static let batchFiles: ClosedRange<Int> = 16...2500
  private static let batchBytes: Int = 16 << 20

  /// As `perform` for each step. `report` hears of them in their order, a batch at a time.
  package func perform(
    _ steps: [RestoreStep], progress: WorkProgress.Handler,
    report: (RestoreStep, Result<SaveResult, any Error>) -> Void
  ) throws {
    var rest = steps[...]
    while !rest.isEmpty {
      let batch = Self.nextBatch(of: rest)
      progress(WorkProgress("Restoring files", count: (batch.startIndex, steps.count)))
      let results = try performTogether(batch)
      for (index, step) in zip(batch.indices, batch) {
        progress(WorkProgress("Restoring files", count: (index, steps.count)))
        report(step, Result { try results[step.path]?.get() ?? perform(step) })
      }
      rest = rest[batch.endIndex...]
    }
  }

  /// Removals make room for what follows, so they have batches of their own.
  static func nextBatch(of steps: ArraySlice<RestoreStep>) -> ArraySlice<RestoreStep> {
    var (folders, bytes): (Set<BytePath>, Int) = ([], 0)
    return steps.prefix(batchFiles.upperBound).prefix { step in
      defer {
        folders.insert(step.path.parent)
        if case .restore(let version) = step.action { bytes += version.size ?? 0 }
        bytes += (try? FileStatus(of: step.path).size) ?? 0
      }
      return step.isRemoval == steps.first?.isRemoval && folders.count < BatchSave.mostFolders
        && bytes < batchBytes
    }
  }

  /// The results of those that a `BatchSave` has taken on.
  func performTogether(_ steps: ArraySlice<RestoreStep>) throws -> BatchResults {
    guard steps.count >= Self.batchFiles.lowerBound, let disk = editor.files as? DiskStore else {
      return [:]
    }
    let jobs = try jobs(for: steps)
    var (results, versions): (BatchResults, [HistoryEntry]) = ([:], [])
    let outcomes = BatchSave(jobs, in: disk).run { job, identity in
      var version =
        job.content.map { ObservedVersion(written: $0, to: job.path, as: identity) }
        ?? ObservedVersion(job.path, .nothing, stamp: nil)
      version.origin = .app
      versions.append(.version(version))
    }
    for case (let job, let outcome?) in zip(jobs, outcomes) {
      if let failure = outcome.failure {
        results[job.path] = .failure(
          DocwatchError(cannot: "finish saving", shown(job.path), failure)
            .adding("It has been changed, but a power cut could take that back."))
      } else {
        results[job.path] = .success(outcome.copy.map { .conflicted(copies: [$0]) } ?? .written)
      }
    }
    try editor.record(versions, as: .restore, undo: .ifRecorded)
    return results
  }

  /// A job replaces only what history has as the file's newest version, so that it can be undone.
  private func jobs(for steps: ArraySlice<RestoreStep>) throws -> [BatchSave.Job] {
    // By the folder that a version was in, and the one that it goes to.
    var masks: [[BytePath]: UInt32?] = [:]
    for step in steps {
      guard case .restore(let version) = step.action, let time = step.time,
        case let folders = [version.bytePath.parent, step.path.parent], masks[folders] == nil
      else { continue }
      editor.clearLeftovers(beside: step.path)
      masks[folders] = .some(
        try? {
          try createFolders(above: step.path, as: version.bytePath, at: time)
          return try allowedPermissions(movingFrom: version.bytePath, asOf: time, to: step.path)
        }())
    }
    return try store.read { history in
      try steps.compactMap { step in
        let newest = try history.newest(at: historyPath(of: step.path))
        guard step.replaces.map({ $0 == newest?.hash }) != false else { return nil }
        let isKnown = { (content: Data?) in
          content == nil ? newest?.size == nil : content.map(ContentHash.init(of:)) == newest?.hash
        }
        if step.isRemoval {
          return BatchSave.Job(step.path, content: nil, rights: nil, isExpected: isKnown)
        }
        guard case .restore(let version) = step.action, version.link == nil,
          version.hash != newest?.hash,
          var rights = version.rights,
          case let mask?? = masks[[version.bytePath.parent, step.path.parent]],
          let content = try? history.content(of: version)
        else { return nil }
        rights.permissions &= mask
        return BatchSave.Job(step.path, content: content, rights: rights, isExpected: isKnown)
      }
    }
  }
}

extension RestoreStep {
  fileprivate var isRemoval: Bool {
    if case .remove = action { true } else { false }
  }
}
