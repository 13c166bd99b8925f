import DocwatchHistory
import DocwatchSystem

/// The containers that the daemon watches, kept in line with the state folder.
///
/// Its mutable state is confined to `queue`, which makes it `Sendable`.
final class Registry: @unchecked Sendable {
  private let stateFolder: BytePath
  private let makeSync: SyncAgentMaker
  private let didRecord: @Sendable (BytePath) -> Void
  private let queue: SerialQueue
  private var watches: [BytePath: ContainerWatch] = [:]
  private var warnings: [DocwatchError] = []
  private var isStopped: Bool = false

  init(
    stateFolder: BytePath, makeSync: @escaping SyncAgentMaker,
    didRecord: @escaping @Sendable (_ root: BytePath) -> Void
  ) throws {
    (self.stateFolder, self.makeSync, self.didRecord) = (stateFolder, makeSync, didRecord)
    queue = try SerialQueue()
  }

  /// Takes in what `docwatch add` and `remove` have changed, and calls back with the containers by
  /// path. What was removed has stopped by then.
  func current(_ body: @escaping @Sendable ([ContainerWatch]) -> Void) {
    queue.run { [self] in
      if !isStopped { reload() }
      body(watches.values.sorted { $0.record.root < $1.record.root })
    }
  }

  /// Records what has happened so far, then stops watching.
  func stop(then completion: @escaping @Sendable () -> Void) {
    queue.run { [self] in
      isStopped = true
      let all = Array(watches.values)
      all.forAll({ watch, done in watch.barrier { watch.stop(then: done) } }, then: completion)
    }
  }

  private func reload() {
    queue.assertIsCurrent()
    var found: [DocwatchError] = []
    let records = ContainerRecord.all(in: stateFolder) { found.append($0) }.filter(\.isRegistered)
    for (root, watch) in watches where !records.contains(watch.record) {
      blocking { done in watch.stop { done(()) } }
      watches[root] = nil
      if !records.contains(where: { $0.root == root }) { Log.write("No longer watching \(root)") }
    }
    for record in records where watches[record.root] == nil {
      do {
        watches[record.root] = try ContainerWatch(record, makeSync: makeSync) { [didRecord] in
          didRecord(record.root)
        }
      } catch {
        found.append(DocwatchError(cannot: "watch", record.root, error))
      }
    }
    for warning in found where !warnings.contains(warning) { Log.warn(warning) }
    warnings = found
  }
}

extension [ContainerWatch] {
  /// Starts an operation on each, and calls back when all have.
  func forAll(
    _ operation: (ContainerWatch, @escaping @Sendable () -> Void) -> Void,
    then completion: @escaping @Sendable () -> Void
  ) {
    let remaining = Guarded(count + 1)
    let done: @Sendable () -> Void = {
      let isLast = remaining.withLock { remaining in
        remaining -= 1
        return remaining == 0
      }
      if isLast { completion() }
    }
    for watch in self { operation(watch, done) }
    done()
  }
}
