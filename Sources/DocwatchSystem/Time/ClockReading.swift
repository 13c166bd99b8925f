import CLinux

/// The wall clock, beside a count that nobody can set.
package struct ClockReading: Sendable {
  package let time: Timestamp
  /// Since the machine was started, with the time that it was suspended.
  package let uptime: Duration

  package init(time: Timestamp, uptime: Duration) {
    self.time = time
    self.uptime = uptime
  }

  package static var now: ClockReading {
    var machine = sysinfo()
    sysinfo(&machine)
    return ClockReading(time: .now, uptime: .seconds(machine.uptime))
  }
}
