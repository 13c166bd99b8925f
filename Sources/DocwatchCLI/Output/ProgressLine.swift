import DocwatchSystem

/// One line on standard error that tells how far long work has got, if that is a terminal. Any other output takes
/// it away first.
enum ProgressLine {
  private static let interval: Duration = .milliseconds(100)
  private static let shown: Guarded<(activity: String, at: Instant)?> = Guarded(nil)

  static func show(_ progress: WorkProgress) {
    guard Terminal.errors.isInteractive, BytePath(environment: "TERM") != "dumb" else { return }
    if let last = shown.withLock({ $0 }), last.activity == progress.activity,
      .now - last.at < interval
    {
      return
    }
    Terminal.errors.write(
      "\(progress.activity)\(progress.count.map { ": \($0.done) of \($0.total)" } ?? "")")
    shown.withLock { $0 = (progress.activity, .now) }
  }

  static func clear() {
    if shown.withLock({ $0.take() }) != nil { Terminal.errors.write("\r\u{1B}[K") }
  }
}
