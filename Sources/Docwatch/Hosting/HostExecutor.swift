/// Where a ``ViewHost`` evaluates its view: a toolkit's event loop, an actor, or a serial queue.
public struct HostExecutor: Sendable {
  let schedule: @Sendable (@escaping @Sendable () -> Void) -> Void

  /// Wraps a way to run work.
  ///
  /// - Parameter schedule: Called on any thread. It must run the work later, not within the call,
  ///   and never at the same time as other code that uses the host.
  public init(_ schedule: @escaping @Sendable (_ work: @escaping @Sendable () -> Void) -> Void) {
    self.schedule = schedule
  }

  /// Evaluates on an actor. `MainActor.shared` works only where Swift runs the main queue, which
  /// is not so under a toolkit's own event loop.
  public static func actor(_ actor: some Actor) -> HostExecutor {
    HostExecutor { work in Task { await actor.run(work) } }
  }
}

extension Actor {
  fileprivate func run(_ work: @Sendable () -> Void) { work() }
}
