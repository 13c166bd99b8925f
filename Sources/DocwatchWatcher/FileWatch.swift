import DocwatchStorage
import DocwatchSystem

/// Tells when the file at one path may have changed. Confined to the event loop.
package final class FileWatch {
  private let context: WatchContext
  private let onChange: (FileHint) -> Void
  private var watch: PathWatch?
  private var openCount: Int = 0
  private var alarm: Alarm?

  package init(_ path: BytePath, context: WatchContext, onChange: @escaping (FileHint) -> Void) {
    self.context = context
    self.onChange = onChange
    watch = PathWatch(path, context: context, onOpening: noteOpening) { activity in
      // Else one writer after another would look like one that never closes the file.
      if activity.wasClosed, activity.writer == .working { onChange(FileHint(.done, at: .now)) }
      onChange(FileHint(activity.writer.map { $0 == .working ? .working : .done }, at: .now))
    }
  }

  package func stop() {
    watch?.stop()
    watch = nil
    alarm.map(context.hub.loop.cancel)
  }

  /// Writes through `mmap` cause no event until the mapping ends, so a file that stays open is
  /// worth one look.
  private func noteOpening(_ kinds: EventKinds) {
    openCount = kinds.contains(.opened) ? openCount + 1 : max(0, openCount - 1)
    if openCount == 0 {
      alarm.map(context.hub.loop.cancel)
      alarm = nil
    } else if alarm == nil {
      let opened = Instant.now
      alarm = context.hub.schedule(at: opened + context.options.writerTimeout / 10) {
        (self.openCount, self.alarm) = (0, nil)
        self.onChange(FileHint(nil, at: opened))
      }
    }
  }
}
