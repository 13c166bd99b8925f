/// How long other programs are waited for.
package struct WaitLimits: Sendable {
  /// How long a file must stay absent to count as deleted, or unchanged to count as finished where
  /// the kernel does not show its writer.
  package let settleTime: Duration
  /// How long to wait for a program that keeps a file open.
  package let writerTimeout: Duration

  /// How long to wait for another process's lock on a folder. It starts as `writerTimeout`.
  package var lockTimeout: Duration

  package init(settleTime: Duration, writerTimeout: Duration) {
    self.settleTime = settleTime
    self.writerTimeout = writerTimeout
    lockTimeout = writerTimeout
  }
}
