import DocwatchSystem

/// A moment with a name, or the time that a command took. Retention spares the versions that stood at its
/// start and at its end.
package struct Checkpoint: Equatable, Sendable {
  /// The raw values are stored.
  package enum Kind: String, Sendable {
    case checkpoint, run, undo, restore
  }

  package let number: Int
  package let name: String
  package let kind: Kind
  package let start: Timestamp
  /// Nil for a mere moment, and for a command that has not ended or was killed.
  package let end: Timestamp?
  /// What was run, undone or restored, for people.
  package let command: String?
  /// The number of the checkpoint that an undo has taken back as a whole.
  package let undoes: Int?
}

extension HistoryTransaction {
  /// Oldest first.
  package func checkpoints() throws -> [Checkpoint] {
    try checkpoints(where: "true")
  }

  package func checkpoint(named name: String) throws -> Checkpoint? {
    try checkpoints(where: "name = ?", name).first
  }

  /// Without a `name` it is called after its kind, as `run-7`. An earlier one of the same name stays, as
  /// `NAME~NUMBER`.
  package func addCheckpoint(
    _ kind: Checkpoint.Kind, named name: String? = nil, command: String? = nil, undoes: Int? = nil
  ) throws -> Checkpoint {
    let number = try nextCheckpointNumber()
    let checkpoint = Checkpoint(
      number: number, name: name ?? "\(kind.rawValue)-\(number)", kind: kind,
      start: try presentMoment(),
      end: nil, command: command, undoes: undoes)
    try add(checkpoint)
    return checkpoint
  }

  /// Ends it now. `program` becomes the author of the versions in it that have none.
  package func finish(_ checkpoint: Checkpoint, by program: String? = nil) throws -> Checkpoint {
    let end = try presentMoment()
    try database.run("UPDATE checkpoints SET finish = ? WHERE id = ?", end, checkpoint.number)
    guard let finished = try checkpoints(where: "id = ?", checkpoint.number).first else {
      throw DocwatchError(
        .notFound, cannot: "end the checkpoint", BytePath(checkpoint.name), "it has been removed")
    }
    if let program {
      try database.run(
        "UPDATE versions SET app = ? WHERE time > ? AND time <= ? AND origin = 'external' AND app IS NULL",
        program, finished.start, end)
    }
    return finished
  }

  package func remove(_ checkpoint: Checkpoint) throws {
    try database.run("DELETE FROM checkpoints WHERE id = ?", checkpoint.number)
  }

  /// Says that an undo has not taken all back after all.
  package func noteIncomplete(_ undo: Checkpoint) throws {
    try database.run("UPDATE checkpoints SET undoes = NULL WHERE id = ?", undo.number)
  }

  func nextCheckpointNumber() throws -> Int {
    (try database.int("SELECT seq FROM sqlite_sequence WHERE name = 'checkpoints'") ?? 0) + 1
  }

  func add(_ checkpoint: Checkpoint) throws {
    try database.run(
      "UPDATE checkpoints SET name = name || '~' || id WHERE name = ?", checkpoint.name)
    try database.run(
      "INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?)", checkpoint.number, checkpoint.name,
      checkpoint.kind.rawValue,
      checkpoint.start, checkpoint.end, checkpoint.command, checkpoint.undoes)
    knownCheckpointTime = nil
  }

  /// The latest start or end. What history held then must not be changed afterwards.
  func lastCheckpointTime() throws -> Timestamp {
    if let knownCheckpointTime { return knownCheckpointTime }
    let last = try database.int("SELECT max(coalesce(finish, start)) FROM checkpoints")
    knownCheckpointTime = Timestamp(nanoseconds: last ?? .min)
    return Timestamp(nanoseconds: last ?? .min)
  }

  /// The latest time that history has for anything.
  func lastTime() throws -> Timestamp {
    max(
      Timestamp(nanoseconds: try database.int("SELECT max(time) FROM versions") ?? .min),
      try lastCheckpointTime())
  }

  /// After all that is recorded, even if the clock has been set back.
  private func presentMoment() throws -> Timestamp {
    defer { knownCheckpointTime = nil }
    return max(.now, try lastTime() + Self.tick)
  }

  private func checkpoints(where condition: String, _ value: (any SQLValue)? = nil) throws
    -> [Checkpoint]
  {
    try database.rows(
      "SELECT id, name, kind, start, finish, command, undoes FROM checkpoints WHERE \(condition) ORDER BY start",
      value
    ) { row in
      Checkpoint(
        number: row.int(0), name: row.text(1),
        kind: Checkpoint.Kind(rawValue: row.text(2)) ?? .checkpoint,
        start: row.timestamp(3), end: row.isNull(4) ? nil : row.timestamp(4),
        command: row.optionalText(5),
        undoes: row.optionalInt(6))
    }
  }
}
