import DocwatchSystem
import Observation
import Synchronization

/// One fact's presence in Observation. It is not generic, because key paths of a generic class
/// cost thirty times as much.
package final class ObservationSignal: Observable, Sendable {
  /// Remembers what a piece of code has read. Observation starts to listen only when that code has
  /// returned, and would miss a change that another thread makes before then.
  package final class Log: Sendable {
    @TaskLocal private static var scoped: Log?
    /// How many are recording, on any thread. While none is, a read looks for no task-local.
    private static let recorders: Atomic<Int> = Atomic(0)
    fileprivate static var current: Log? { recorders.load(ordering: .relaxed) > 0 ? scoped : nil }

    fileprivate let reads: Guarded<[ObjectIdentifier: (ObservationSignal, version: Int)]> = Guarded(
      [:])

    fileprivate let isPreparing: Atomic<Bool> = Atomic(true)

    package init() {}

    package func recording<Result>(_ code: () -> Result) -> Result {
      Self.recorders.wrappingAdd(1, ordering: .relaxed)
      defer { Self.recorders.wrappingSubtract(1, ordering: .relaxed) }
      return Self.$scoped.withValue(self, operation: code)
    }

    /// Until this call, the code's own changes to what it has read do not count: it knows of them.
    package func endPreparation() {
      isPreparing.store(false, ordering: .releasing)
    }

    package var isOutdated: Bool {
      reads.withLock {
        $0.values.contains { $0.0.version.load(ordering: .acquiring) != $0.version }
      }
    }
  }

  private let registrar: ObservationRegistrar = ObservationRegistrar()
  private let version: Atomic<Int> = Atomic(0)
  private var fact: Void { () }

  package init() {}

  /// Called before the read.
  package func noteRead() {
    registrar.access(self, keyPath: \.fact)
    Log.current?.reads.withLock { reads in
      let key = ObjectIdentifier(self)
      reads[key] = reads[key] ?? (self, version.load(ordering: .acquiring))
    }
  }

  /// Called after the change, so that an observer which wakes on another thread reads the new state.
  package func announce() {
    if let log = Log.current, log.isPreparing.load(ordering: .acquiring) {
      log.reads.withLock { $0[ObjectIdentifier(self)] = nil }
    }
    version.wrappingAdd(1, ordering: .releasing)
    registrar.withMutation(of: self, keyPath: \.fact) {}
  }
}
