import DocwatchEngine
import DocwatchSystem

extension DocumentHandle {
  /// The current state, then each new value, error or conflict. A slow reader gets the newest. The
  /// stream ends when the document closes.
  public var changes: AsyncStream<DocumentChange<Value>> {
    let newest = AsyncStream<DocumentChange<Value>>(bufferingPolicy: .bufferingNewest(1)) {
      continuation in
      let stop = shown.observe { change in
        guard let change else { return continuation.finish() }
        guard case .dropped(let skipped) = continuation.yield(change) else { return }
        let folded = change.replacing(skipped)
        if folded.origin != change.origin { continuation.yield(folded) }
      }
      continuation.onTermination = { _ in withExtendedLifetime(self, stop) }
    }
    let complete = addingPrevious()
    return AsyncStream { await newest.first { _ in true }.map(complete) }
  }

  /// The current status, then each new one, such as `saved` after `dirty`. A slow reader gets the
  /// newest. The stream ends when the document closes.
  public var statusChanges: AsyncStream<DocumentStatus> {
    AsyncStream(bufferingPolicy: .bufferingNewest(1)) { continuation in
      let last = Guarded<DocumentStatus?>(nil)
      let stop = memory.observe(followsStatus: true) { change in
        guard let status = change?.status else { return continuation.finish() }
        if last.withLock({ exchange(&$0, with: status) }) != status { continuation.yield(status) }
      }
      continuation.onTermination = { _ in withExtendedLifetime(self, stop) }
    }
  }

  /// Calls `handler` with the current state before returning, then as for ``changes``, until the
  /// token is cancelled or released.
  ///
  /// Calls come one at a time with no lock held: for the app's own edits usually on the editing
  /// thread, and otherwise on a background thread, or on the executor of an isolated handle.
  public func observe(_ handler: @escaping @Sendable (DocumentChange<Value>) -> Void)
    -> ObservationToken
  {
    let complete = addingPrevious()
    let stop = shown.observe { $0.map(complete).map(handler) }
    return ObservationToken { withExtendedLifetime(self, stop) }
  }

  /// The same with every later call made on `executor`, so that `handler` need not be `Sendable`. Call
  /// this, and cancel the token, only where that executor runs.
  ///
  /// With `includingStatus`, it is also called when nothing but the status has changed.
  public func observe(
    on executor: HostExecutor, includingStatus: Bool = false,
    _ handler: @escaping (DocumentChange<Value>) -> Void
  ) -> ObservationToken {
    let complete = addingPrevious()
    let observer = ExecutorObserver<Value>(on: executor) { handler(complete($0)) }
    let stop = shown.observe(followsStatus: includingStatus) { $0.map(observer.post) }
    if includingStatus { isolation?.memory.startFollowingStatus() }
    observer.start()
    return ObservationToken {
      observer.cancel()
      withExtendedLifetime(self, stop)
    }
  }

  /// Fills in what a change lacks until it is known which ones its observer gets.
  private func addingPrevious() -> @Sendable (DocumentChange<Value>) -> DocumentChange<Value> {
    let (last, format) = (Guarded<Value?>(nil), memory.codec.format)
    let document = isolation == nil ? nil : memory
    return { change in
      var change = document.map { change.with($0.statusAndError) } ?? change
      change.previous = last.withLock { exchange(&$0, with: change.value) }
      change.format = format
      return change
    }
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
