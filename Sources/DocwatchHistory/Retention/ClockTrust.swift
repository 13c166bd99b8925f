import DocwatchSystem

/// What time it is, as far as that can be relied on for dropping versions.
///
/// The believed time follows the wall clock while that keeps step with the machine's uptime. A jump is only a
/// claim at first: the clock may be wrong, or the machine may have been off. The claim is believed once the
/// machine has run for a day without the clock going back on it.
struct ClockTrust {
  /// Smaller jumps are taken as they come.
  static let tolerance: Duration = .seconds(3600)
  private static let probation: Duration = .seconds(86400)

  var believed: Timestamp
  /// At the last reading.
  var uptime: Duration
  /// The time according to a clock that has jumped, and for how long it has held.
  var claim: (time: Timestamp, age: Duration)?

  mutating func note(_ reading: ClockReading) {
    // After a restart, at least this much has passed.
    let elapsed = reading.uptime >= uptime ? reading.uptime - uptime : reading.uptime
    uptime = reading.uptime
    believed = believed + elapsed
    claim = claim.map { ($0.time + elapsed, $0.age + elapsed) }
    if let held = claim {
      // A clock that is later still may have been off again, so only an earlier one contradicts.
      let holds =
        reading.time > held.time - Self.tolerance
        && (held.time > believed || isBehind(reading.time))
      if holds, held.age >= Self.probation { believed = held.time }
      if !holds || held.age >= Self.probation { claim = nil }
    }
    if !isBehind(reading.time), reading.time < believed + Self.tolerance {
      believed = reading.time
      claim = nil
    } else if claim == nil {
      claim = (reading.time, .zero)
    }
  }

  /// Whether a clock that shows this is slow, as after a start without a battery.
  func isBehind(_ time: Timestamp) -> Bool { time < believed - Self.tolerance }
}
