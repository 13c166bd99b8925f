import DocwatchStorage
import DocwatchSystem

/// Tells when the file at one path may have changed. Confined to the event loop.
package final class FileWatch {
  private let onChange: (FileHint) -> Void
  private var watch: PathWatch?
  private var alarm: Alarm?
  private var openCount: Int32 = 0

  package init(_ path: BytePath, context: WatchContext, onChange: @escaping (FileHint) -> Void) {
    self.onChange = onChange
    watch = PathWatch(
      path, context: context, onOpening: { self.noteOpening($0) }, onChange: { self.report($0) })
  }

  package func stop() {
    cancelAlarm()
    watch.take()?.stop()
  }

  private func report(_ activity: Activity) {
    // One writer has closed the file and the next has begun. If only the second were reported, a
    // series of writers would look like one that never closes the file.
    if activity.wasClosed, activity.writer == .working { onChange(FileHint(.done, at: .now)) }
    onChange(FileHint(activity.writer.map { $0 == .working ? .working : .done }, at: .now))
  }

  /// Writes through `mmap` cause no event until the mapping ends. So if someone opens the file and
  /// does not close it soon, it is reported as perhaps changed, once.
  private func noteOpening(_ kinds: EventKinds) {
    openCount = kinds.contains(.opened) ? openCount + 1 : max(0, openCount - 1)
    if openCount == 0 { return cancelAlarm() }
    guard alarm == nil, let context = watch?.context else { return }
    let opened = Instant.now
    alarm = context.hub.schedule(at: opened + context.options.writerTimeout / 10) {
      self.openCount = 0
      self.alarm = nil
      self.onChange(FileHint(nil, at: opened))
    }
  }

  private func cancelAlarm() {
    if let alarm = alarm.take() { watch?.context.hub.loop.cancel(alarm) }
  }
}
