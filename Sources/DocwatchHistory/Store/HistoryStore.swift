import DocwatchStorage
import DocwatchSystem

/// The versions of one container's files. Any number of processes can each have one on the same
/// database; each object is for one thread at a time.
package final class HistoryStore {
  package var record: ContainerRecord
  package let warn: (DocwatchError) -> Void
  /// Set by `makingRoom`.
  var isShortOfRoom: Bool = false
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

  /// The fact of that name, for a look at another folder's history: it changes and creates nothing.
  package var rootIdentity: Int? {
    guard (try? FileStatus(of: file))?.size ?? 0 > 0 else { return nil }
    return try? Database(file).int(
      "SELECT value FROM facts WHERE name = ?", HistoryTransaction.Fact.rootIdentity.rawValue)
  }

  package func releaseMemory() {
    session?.database.releaseMemory()
  }

  /// The bytes that it takes up.
  package var sizeOnDisk: Int {
    folder.entries.reduce(0) { $0 + ((try? FileStatus(of: $1))?.size ?? 0) }
  }

  func use<Result>(_ action: String, _ body: (Database) throws -> Result) throws(DocwatchError)
    -> Result
  {
    do {
      let identity = try? FileStatus(of: file).identity
      do {
        return try withConnection(body)
      } catch let corruption as Database.Corruption {
        try setAside(session?.file ?? identity, because: corruption)
        return try withConnection(body)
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

  /// Sets nothing aside.
  func withConnection<Result>(_ body: (Database) throws -> Result) throws -> Result {
    let database: Database
    do {
      database = try open()
    } catch  where DocwatchError(cannot: "open", file, error).code == .noSpace && exists {
      // There is no room for the memory that connections share. One that is alone needs none.
      database = try Database(file, isAlone: true)
      try Schema.prepare(database)
    }
    guard isShortOfRoom else { return try body(database) }
    try database.execute("PRAGMA secure_delete = OFF")
    defer { try? database.execute("PRAGMA secure_delete = ON") }
    return try body(database)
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
    if !exists { try whileLocked { if !exists { try create() } } }
    let status = try FileStatus(of: file)
    // SQLite would take it for a new database, and delete its log.
    if status.size == 0 { throw Database.Corruption(description: "its file is empty") }
    let database = try Database(file)
    try Schema.prepare(database)
    if let cacheSize { try database.execute("PRAGMA cache_size = -\(cacheSize >> 10)") }
    session = (database, status.identity)
    return database
  }

  /// The database gets its name only when it has its tables, so that an empty one is always damage.
  private func create() throws {
    try folder.createFolders(permissions: 0o700)
    let draft = folder.appending("new.sqlite")
    // An attempt may have been killed. And the log of a database that someone has deleted must not be
    // applied to this one.
    try draft.removeTree()
    for database in [draft, file] {
      for ending in ["-wal", "-shm", "-journal"] {
        try BytePath(database.bytes + ending.utf8).removeTree()
      }
    }
    // SQLite gives the log the same mode.
    try draft.createPrivateFile()
    do {
      let database = try Database(draft, isAlone: true)
      try Schema.prepare(database)
      _ = try database.emptyLog()
    }
    _ = try draft.move(toFree: file)
  }

  /// Keeps other processes from creating the database, or setting it aside.
  private func whileLocked(_ body: () throws -> Void) throws {
    try Descriptor(record.folder, to: .list).whileLocked(within: Database.lockTimeout, body)
  }

  /// Does nothing unless the file still has the identity `damaged`.
  func setAside(_ damaged: Fingerprint?, because corruption: Database.Corruption) throws {
    session = nil
    let place = record.folder.appending("damaged-\(Timestamp.now.nanoseconds / 1_000_000)")
    try whileLocked {
      // Whoever finds the damage second must not move the new database.
      guard (try? FileStatus(of: file).identity) == damaged else { return }
      _ = try folder.move(toFree: place)
      warn(
        DocwatchError(.damaged, cannot: "use the history of", record.root, "\(corruption)").adding(
          "It was set aside as \(place), and a new one begins. `docwatch doctor` salvages what it can."
        ))
    }
  }
}
