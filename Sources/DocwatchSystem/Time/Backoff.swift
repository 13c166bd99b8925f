/// The pauses between tries of something that keeps failing: each twice the last, up to a limit.
package struct Backoff: Sendable {
  private let first: Duration
  private let longest: Duration
  private var last: Duration?

  package init(from first: Duration, upTo longest: Duration) {
    self.first = first
    self.longest = longest
  }

  /// Whether there has been a pause since the last success.
  package var hasFailed: Bool { last != nil }

  /// The pause before the next try.
  package mutating func nextDelay() -> Duration {
    let delay = last.map { min($0 * 2, longest) } ?? first
    last = delay
    return delay
  }

  /// To be called after a success.
  package mutating func reset() {
    last = nil
  }
}
