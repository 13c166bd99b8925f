import DocwatchSystem

/// Living with a clock that is sometimes wrong.
extension HistoryTransaction {
  /// Times can be a little ahead of a clock that is being slewed, or of another machine's.
  private static let slack: Duration = .seconds(2)

  /// Whether something was recorded by a clock that was ahead, and the clock is right again.
  /// What is less far ahead is left to time, since it may as well be this clock that is a little behind.
  func hasFutureTimes(at reading: ClockReading) throws -> Bool {
    try lastTime() > reading.time + ClockTrust.tolerance
      && !trust(after: reading).isBehind(reading.time)
  }

  /// Takes note of a reading, mends the times that it shows to be wrong, and returns the latest time that is
  /// sure to have passed.
  func noteClock(_ reading: ClockReading) throws -> Timestamp {
    if try hasFutureTimes(at: reading) { try pullBackTimes(to: reading.time) }
    let trust = try trust(after: reading)
    try set(.believedTime, to: trust.believed.nanoseconds)
    try set(.believedUptime, to: Int(trust.uptime.components.seconds))
    try set(.claimedTime, to: trust.claim?.time.nanoseconds)
    try set(.claimedFor, to: trust.claim.map { Int($0.age.components.seconds) })
    return min(trust.believed, reading.time)
  }

  private func trust(after reading: ClockReading) throws -> ClockTrust {
    // A new history starts from the time that the kernel has given its folder, which no process can fake.
    let believed =
      try (fact(.believedTime) ?? fact(.tidiedAt)).map(Timestamp.init)
      ?? (try? FileStatus(of: record.folder).stamp.changed) ?? reading.time
    var trust = ClockTrust(
      believed: believed, uptime: try fact(.believedUptime).map { .seconds($0) } ?? reading.uptime)
    if let time = try fact(.claimedTime), let age = try fact(.claimedFor) {
      trust.claim = (Timestamp(nanoseconds: time), .seconds(age))
    }
    trust.note(reading)
    return trust
  }

  /// When these things really happened is not known, so they are put just before now, in their order.
  private func pullBackTimes(to now: Timestamp) throws {
    let columns = [
      ("versions", "time"), ("checkpoints", "start"), ("checkpoints", "finish"),
      ("folders", "time"),
    ]
    var (future, lastSound) = (Set<Timestamp>(), now - .seconds(1))
    for (table, column) in columns {
      for time in try database.rows(
        "SELECT \(column) FROM \(table) WHERE \(column) > ?", lastSound,
        as: {
          $0.timestamp(0)
        })
      {
        if time > now + Self.slack { future.insert(time) } else { lastSound = max(lastSound, time) }
      }
    }
    try database.execute(
      "CREATE TEMP TABLE new_times (old INTEGER PRIMARY KEY, new INTEGER NOT NULL)")
    for (rank, time) in future.sorted().enumerated() {
      try database.run(
        "INSERT INTO new_times VALUES (?, ?)", time, lastSound + Self.tick * (rank + 1))
    }
    for (table, column) in columns {
      try database.run(
        "UPDATE \(table) SET \(column) = (SELECT new FROM new_times WHERE old = \(column)) WHERE \(column) > ?",
        now + Self.slack)
    }
    try database.execute("DROP TABLE new_times")
    knownCheckpointTime = nil
  }
}
