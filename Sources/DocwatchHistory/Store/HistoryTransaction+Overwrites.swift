import DocwatchSystem
import FoundationEssentials

/// Versions that a program saved over with its own stale copy.
extension HistoryTransaction {
  /// How many earlier versions are compared: in all, and beyond the closest so far.
  private static let maximumCandidates: Int = 500
  private static let candidatesPastClosest: Int = 8
  /// How many bytes the comparisons for one save may read.
  private static let budget: Int = 32 << 20

  /// The flagged versions, oldest first. `current` is where each one's file is now.
  package func overwritten() throws -> [(version: DocumentVersion, current: BytePath)] {
    let flagged = try versions(where: "v.stale_base IS NOT NULL").sorted {
      $0.timestamp < $1.timestamp
    }
    var moves: [BytePath: [DocumentVersion]] = [:]
    return try flagged.map { version in
      var (path, time) = (version.bytePath, version.timestamp)
      while true {
        let known =
          try moves[path]
          ?? versions(where: "p.name = ? AND v.event = 'moved' ORDER BY v.time", path)
        moves[path] = known
        guard let move = known.first(where: { $0.timestamp > time }), let next = move.otherPath
        else {
          return (version, path)
        }
        (path, time) = (next, move.timestamp)
      }
    }
  }

  /// Just the numbers of the flagged versions, which is far quicker.
  package func overwrittenNumbers() throws -> [Int] {
    try database.rows("SELECT id FROM versions WHERE stale_base IS NOT NULL") { $0.int(0) }
  }

  package func dismissOverwrite(of version: Int) throws {
    try database.run(
      "UPDATE versions SET stale_base = NULL WHERE id = ? AND stale_base IS NOT NULL", version)
  }

  /// What a rescue needs: the overwritten content, and what the overwriter started from.
  package func sides(ofOverwritten number: Int) throws -> (base: Data, lost: Data)? {
    guard let lost = try version(number), let base = try lost.staleBase.flatMap(version) else {
      return nil
    }
    return (try content(of: base), try content(of: lost))
  }

  /// Flags the version before this one if an external save is closer to one that is earlier still.
  func updateOverwriteFlags(_ number: Int, holding new: Data) throws {
    guard let successor = try version(number), successor.event == .modified else { return }
    // What has come back is not lost.
    try database.run(
      """
      UPDATE versions INDEXED BY overwritten SET stale_base = NULL WHERE stale_base IS NOT NULL
        AND (path, content) = (SELECT path, content FROM versions WHERE id = ?)
      """, number)
    guard successor.origin == .external, new.count < Self.budget else { return }
    let query = """
      SELECT id, content FROM versions WHERE path = (SELECT path FROM versions WHERE id = ?1)
        AND time < ?2 ORDER BY time DESC LIMIT \(Self.maximumCandidates)
      """
    let earlier = try database.rows(query, number, successor.timestamp) {
      (id: $0.int(0), content: $0.optionalInt(1))
    }.prefix { $0.content != nil }
    guard earlier.count > 1 else { return }

    var closest: (index: Int, distance: Int)?
    var spent = 0
    for (index, candidate) in earlier.enumerated() {
      guard index <= (closest?.index ?? 0) + Self.candidatesPastClosest, spent < Self.budget,
        closest?.distance != 0, let old = try candidate.content.flatMap(intactContent)
      else { break }
      spent += old.count + new.count
      let distance = Resemblance.distance(old, new)
      if distance < closest?.distance ?? .max { closest = (index, distance) }
    }
    guard let closest, closest.index > 0 else { return }
    try database.run(
      "UPDATE versions SET stale_base = ? WHERE id = ?", earlier[closest.index].id, earlier[0].id)
  }
}
