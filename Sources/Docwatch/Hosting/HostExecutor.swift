/// Where views are evaluated and isolated handles change: a toolkit's event loop, an actor, or a
/// serial queue.
///
/// Make one for each event loop, and pass copies of it around. All that share it see one value of each
/// document.
public struct HostExecutor: Sendable {
  let queue: ExecutorQueue
  /// The queue does not hold it, so that an actor can keep handles that are isolated to itself.
  private let actor: (any Actor)?

  /// Wraps a way to run work.
  ///
  /// - Parameter schedule: Called on any thread. It must run the work later, not within the call,
  ///   and never at the same time as other code that uses the host.
  public init(_ schedule: @escaping @Sendable (_ work: @escaping @Sendable () -> Void) -> Void) {
    queue = ExecutorQueue(isActor: false, schedule)
    actor = nil
  }

  private init(_ actor: some Actor) {
    self.actor = actor
    queue = Self.queuesOfActors.object(for: actor) {
      ExecutorQueue(isActor: true) { [weak actor] work in Task { [actor] in await actor?.run(work) }
      }
    }
  }

  /// Evaluates on an actor. `MainActor.shared` works only where Swift runs the main queue, which
  /// is not so under a toolkit's own event loop.
  public static func actor(_ actor: some Actor) -> HostExecutor {
    HostExecutor(actor)
  }

  /// Short for `.actor(MainActor.shared)`.
  public static var main: HostExecutor { .actor(MainActor.shared) }

  private static let queuesOfActors: WeakCache = WeakCache()
}

extension Actor {
  fileprivate func run(_ work: @Sendable () -> Void) { work() }
}
