import DocwatchSystem

/// Which versions a timeline shows.
package struct VersionFilter {
  /// In history.
  package let folder: BytePath
  /// What the path must contain. Case does not count.
  package var text: String = ""
  package var period: ClosedRange<Timestamp> = .distantPast...(.distantFuture)

  package init(folder: BytePath) {
    self.folder = folder
  }

  /// `text` for SQLite's GLOB, which itself knows no case: `ü*` becomes `*[üÜ][*]*`.
  fileprivate var pattern: String {
    let parts = text.unicodeScalars.map { scalar in
      let cases = [scalar.properties.lowercaseMapping, scalar.properties.uppercaseMapping].filter {
        $0.unicodeScalars.count == 1 && !$0.unicodeScalars.contains(scalar)
      }
      return cases.isEmpty && !"*?[".unicodeScalars.contains(scalar)
        ? "\(scalar)" : "[\(scalar)\(cases.joined())]"
    }
    return "*\(parts.joined())*"
  }
}

/// What has happened in a folder, for an overview. In each query `?1` to `?4` are the filter.
extension HistoryTransaction {
  private static let matchesPath: String =
    "\(isWithin) AND CAST(p.name AS TEXT) GLOB ?2"

  /// Newest first.
  package func versions(matching filter: VersionFilter, limit: Int) throws -> [DocumentVersion] {
    try database.rows(
      "SELECT v.id FROM \(Self.source(for: filter)) ORDER BY v.time DESC LIMIT ?5", filter.folder,
      filter.pattern,
      filter.period.lowerBound, filter.period.upperBound, limit
    ) { $0.int(0) }.compactMap(version)
  }

  /// Nil if nothing matches.
  package func firstTime(matching filter: VersionFilter) throws -> Timestamp? {
    try database.int(
      "SELECT v.time FROM \(Self.source(for: filter)) ORDER BY v.time LIMIT 1", filter.folder,
      filter.pattern,
      filter.period.lowerBound, filter.period.upperBound
    ).map(Timestamp.init(nanoseconds:))
  }

  package func count(matching filter: VersionFilter) throws -> Int {
    try database.int(
      "SELECT count(*) FROM \(Self.source(for: filter))", filter.folder, filter.pattern,
      filter.period.lowerBound, filter.period.upperBound) ?? 0
  }

  /// The last version at each path, by path. That of a file which has left under another name is none.
  package func newest(matching filter: VersionFilter, limit: Int) throws -> [DocumentVersion] {
    let query = """
      SELECT v.id FROM paths p JOIN versions v ON v.id = p.head
      WHERE \(Self.matchesPath) AND v.event != 'moved' ORDER BY p.name LIMIT ?3
      """
    return try database.rows(query, filter.folder, filter.pattern, limit) { $0.int(0) }.compactMap(
      version)
  }

  /// The versions are gone through by time. Without a condition on the path, none has to be looked up.
  private static func source(for filter: VersionFilter) -> String {
    let place =
      filter.folder.isEmpty && filter.text.isEmpty
      ? "?1 = x'' AND ?2 = '**'" : "+v.path IN (SELECT id FROM paths p WHERE \(matchesPath))"
    return "versions v WHERE \(place) AND v.time BETWEEN ?3 AND ?4 AND v.event != 'moved'"
  }
}
