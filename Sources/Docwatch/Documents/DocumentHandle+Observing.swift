import DocwatchEngine
import DocwatchSystem

extension DocumentHandle {
  /// The current state, then each new value, error or conflict. A slow reader gets the newest. The
  /// stream ends when the container closes.
  public var changes: AsyncStream<DocumentChange<Value>> {
    AsyncStream(bufferingPolicy: .bufferingNewest(1)) { continuation in
      let stop = memory.observe { change in
        guard let change else { return continuation.finish() }
        guard case .dropped(let skipped) = continuation.yield(change) else { return }
        let folded = change.replacing(skipped)
        if folded.origin != change.origin { continuation.yield(folded) }
      }
      continuation.onTermination = { _ in withExtendedLifetime(self, stop) }
    }
  }

  /// Calls `handler` with the current state before returning, then as for ``changes``, until the
  /// token is cancelled or released.
  ///
  /// Calls come one at a time with no lock held: for the app's own edits usually on the editing
  /// thread, and otherwise on a background thread.
  public func observe(_ handler: @escaping @Sendable (DocumentChange<Value>) -> Void)
    -> ObservationToken
  {
    let stop = memory.observe { $0.map(handler) }
    return ObservationToken { withExtendedLifetime(self, stop) }
  }
}

/// Keeps an observer, and its document, alive.
public final class ObservationToken: Sendable {
  private let stop: Guarded<(@Sendable () -> Void)?>

  init(stop: @escaping @Sendable () -> Void) {
    self.stop = Guarded(stop)
  }

  deinit {
    cancel()
  }

  /// Ends the observation. A call that is under way on another thread still finishes.
  public func cancel() {
    stop.withLock { $0.take() }?()
  }
}
