import DocwatchEngine
import DocwatchSystem

/// Awaits an operation that calls back with its failure, if any.
func completion(_ operation: (@escaping @Sendable (DocwatchError?) -> Void) -> Void) async throws {
  let failure = await withCheckedContinuation { continuation in
    operation { continuation.resume(returning: $0) }
  }
  if let failure { throw failure }
}

extension Scheduler {
  /// Runs `body`, which may block, off the caller's thread.
  func run<Result: Sendable>(_ body: @escaping @Sendable () throws -> Result) async throws -> Result
  {
    try await withCheckedThrowingContinuation { continuation in
      inBackground { continuation.resume(with: Swift.Result(catching: body)) }
    }
  }
}

extension OpenDocument {
  /// `resume(at:)` must follow.
  func pause() async {
    await withCheckedContinuation { continuation in pause { continuation.resume() } }
  }
}
