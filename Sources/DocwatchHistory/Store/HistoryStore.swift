import DocwatchSystem
import FoundationEssentials

/// The versions of one container's files. Any number of processes can each have one on the same
/// database; each object is for one thread at a time.
package final class HistoryStore {
  package var record: ContainerRecord
  package let warn: (DocwatchError) -> Void
  private let cacheSize: Int?
  private var session: (database: Database, file: Fingerprint)?

  /// The database has a folder of its own, so that it and its log can be set aside in one step.
  package var folder: BytePath { record.folder.appending("history") }
  var file: BytePath { folder.appending("history.sqlite") }
  package var exists: Bool { (try? FileStatus(of: file)) != nil }

  /// Whether the container has a history, or is about to get one from the daemon.
  package var isKept: Bool { record.isRegistered || exists }

  /// The first use creates the database. `cacheSize` is in bytes; nil leaves it to SQLite.
  package init(
    _ record: ContainerRecord, cacheSize: Int? = nil, warn: @escaping (DocwatchError) -> Void
  ) {
    self.record = record
    self.cacheSize = cacheSize
    self.warn = warn
  }

  /// Sees the history as it is at one moment.
  package func read<Result>(_ body: (HistoryTransaction) throws -> Result) throws(DocwatchError)
    -> Result
  {
    try transaction(writing: false, body)
  }

  /// Changes the history, all at once and durably. `body` runs again if the database is damaged.
  @discardableResult
  package func write<Result>(_ body: (HistoryTransaction) throws -> Result) throws(DocwatchError)
    -> Result
  {
    try transaction(writing: true, body)
  }

  package func releaseMemory() {
    session?.database.releaseMemory()
  }

  /// The bytes that it takes up.
  package var sizeOnDisk: Int {
    folder.entries.reduce(0) { $0 + ((try? FileStatus(of: $1))?.size ?? 0) }
  }

  /// The folders of databases that were found damaged.
  package var damagedStores: [BytePath] {
    record.folder.entries.filter { $0.name.text.hasPrefix("damaged-") }
  }

  /// What is wrong with the database and the contents in it. Changes nothing.
  package func check() throws(DocwatchError) -> [String] {
    do {
      let database = try open()
      return try database.transaction(writing: false) {
        let faults = try database.rows("PRAGMA integrity_check") { $0.text(0) }
        return faults == ["ok"] ? try HistoryTransaction(database, of: record).faults() : faults
      }
    } catch let corruption as Database.Corruption {
      return [corruption.description]
    } catch {
      throw DocwatchError(cannot: "check the history in", folder, error)
    }
  }

  func use<Result>(_ action: String, _ body: (Database) throws -> Result) throws(DocwatchError)
    -> Result
  {
    do {
      let identity = try? FileStatus(of: file).identity
      do {
        return try body(open())
      } catch let corruption as Database.Corruption {
        try setAside(session?.file ?? identity, because: corruption)
        return try body(open())
      }
    } catch {
      throw DocwatchError(cannot: "\(action) the history in", folder, error)
    }
  }

  private func transaction<Result>(writing: Bool, _ body: (HistoryTransaction) throws -> Result)
    throws(DocwatchError) -> Result
  {
    try use(writing ? "write" : "read") { database in
      try database.transaction(writing: writing) {
        // A later release may have upgraded it since it was opened.
        try Schema.requireKnownFormat(database)
        return try body(HistoryTransaction(database, of: record))
      }
    }
  }

  /// Another process may have set the database aside or erased it since the last use.
  private func open() throws -> Database {
    if let session, session.file == (try? FileStatus(of: file).identity) { return session.database }
    session = nil
    if !record.isStored {
      // Only `docwatch add` registers, or a process that missed a purge would undo it.
      if record.isRegistered { throw Refusal(.notFound, "its folder is no longer registered") }
      try record.save()
    }
    try folder.createFolders(permissions: 0o700)
    // SQLite gives the log the same mode.
    try file.createPrivateFile()
    let database = try Database(file)
    let identity = try FileStatus(of: file).identity
    try Schema.prepare(database)
    if let cacheSize { try database.execute("PRAGMA cache_size = -\(cacheSize >> 10)") }
    session = (database, identity)
    return database
  }

  private func setAside(_ damaged: Fingerprint?, because corruption: Database.Corruption) throws {
    session = nil
    let name: BytePath = "damaged-\(Timestamp.now.nanoseconds / 1_000_000)"
    try record.folder.whileLocked {
      // Whoever finds the damage second must not move the new database.
      guard (try? FileStatus(of: file).identity) == damaged else { return }
      _ = try folder.move(toFree: record.folder.appending(name))
      warn(
        DocwatchError(.damaged, cannot: "use the history of", record.root, "\(corruption)")
          .adding("It was set aside as \(record.folder.appending(name)), and a new one begins."))
    }
  }
}
