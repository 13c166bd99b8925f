import DocwatchSystem

/// The tables of a history. `docs/history.md` describes them.
enum Schema {
  static let format: Int = 1

  private static let tables: String = """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE paths (
      id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL UNIQUE,
      is_conflict INTEGER NOT NULL,
      head INTEGER NOT NULL DEFAULT 0, born INTEGER NOT NULL DEFAULT 0,
      size INTEGER, stamp INTEGER, identity INTEGER);
    CREATE INDEX paths_by_head ON paths (head);
    CREATE INDEX conflict_copies ON paths (id) WHERE is_conflict AND size IS NOT NULL;
    CREATE TABLE versions (
      id INTEGER PRIMARY KEY AUTOINCREMENT, path INTEGER NOT NULL, time INTEGER NOT NULL,
      event TEXT NOT NULL, origin TEXT NOT NULL, app TEXT, size INTEGER, content INTEGER,
      mode INTEGER, other_path INTEGER, stale_base INTEGER, mtime INTEGER);
    CREATE UNIQUE INDEX versions_by_path ON versions (path, time);
    CREATE INDEX versions_by_time ON versions (time);
    CREATE INDEX versions_by_content ON versions (content);
    CREATE INDEX overwritten ON versions (path, content) WHERE stale_base IS NOT NULL;
    CREATE TABLE contents (
      id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, size INTEGER NOT NULL,
      base INTEGER, generation INTEGER NOT NULL, data BLOB NOT NULL);
    CREATE INDEX contents_by_base ON contents (base) WHERE base IS NOT NULL;
    CREATE TABLE sync_states (name BLOB PRIMARY KEY, state BLOB NOT NULL);
    CREATE TABLE pins (name BLOB, hash BLOB, PRIMARY KEY (name, hash)) WITHOUT ROWID;
    INSERT INTO facts VALUES ('epoch', random() & 0xFFFFFFFFFFFF);
    PRAGMA user_version = \(format);
    """

  /// Makes the tables of a new database, and refuses a later format before anything is written.
  static func prepare(_ database: Database) throws {
    let wasNew = try requireKnownFormat(database) == 0
    try database.execute(
      """
      PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
      PRAGMA wal_autocheckpoint = 100; PRAGMA journal_size_limit = 524288
      """)
    guard wasNew else { return }
    try switchToLog(database)
    try database.transaction(writing: true) {
      if try requireKnownFormat(database) == 0 { try database.execute(tables) }
    }
  }

  /// Returns the database's format, which is 0 before it has tables.
  @discardableResult
  static func requireKnownFormat(_ database: Database) throws -> Int {
    let found = try database.int("PRAGMA user_version") ?? 0
    guard found <= format else { throw Refusal.newerFormat(found, known: format) }
    return found
  }

  /// SQLite does not wait for the lock that this needs.
  private static func switchToLog(_ database: Database) throws {
    let deadline = Instant.now + Database.lockTimeout
    while true {
      do {
        return try database.execute("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")
      } catch let refusal as Refusal where refusal.code == .busy && .now < deadline {
        Threads.sleep(for: .milliseconds(2))
      }
    }
  }
}
