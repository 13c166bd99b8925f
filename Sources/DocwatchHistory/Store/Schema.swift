import DocwatchSystem

/// The tables of a history, and how an older history gets them. `docs/retention.md` describes them.
///
/// Processes of several releases share one database, so it carries two numbers:
/// - `user_version` is the *format*. A release refuses a later one, so it rises only for a change
///   that an older release would misread or damage.
/// - The fact `migrations` counts the steps of `migrations` that have been applied. A release
///   ignores steps that it does not know, so a step must leave older releases working.
enum Schema {
  static let format: Int = 1

  /// As the first release made them. A new database starts here too, and is then migrated.
  private static let firstTables: String = """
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
    """

  /// Add steps at the end, and never change one that has been released.
  private static let migrations: [String] = [
    // The trigger has a release that knows nothing of the table erase from it too.
    """
    CREATE TABLE conflicts (
      copy BLOB, role TEXT, document BLOB NOT NULL, hash BLOB, origin TEXT NOT NULL, app TEXT,
      device TEXT, time INTEGER NOT NULL, PRIMARY KEY (copy, role)) WITHOUT ROWID;
    CREATE TRIGGER forget_conflicts AFTER DELETE ON paths BEGIN
      DELETE FROM conflicts WHERE document = old.name OR copy = old.name;
    END;
    """,
    // Without their stamps the files are read once more, which fills in the new columns.
    """
    ALTER TABLE versions ADD owner INTEGER;
    ALTER TABLE versions ADD owning_group INTEGER;
    ALTER TABLE versions ADD access_list BLOB;
    ALTER TABLE versions ADD link BLOB;
    ALTER TABLE versions ADD is_torn INTEGER;
    ALTER TABLE versions ADD is_spared INTEGER;
    CREATE TABLE folders (
      name BLOB, time INTEGER, mode INTEGER NOT NULL, owner INTEGER, owning_group INTEGER,
      access_list BLOB, identity INTEGER, PRIMARY KEY (name, time)) WITHOUT ROWID;
    CREATE TABLE unrecorded (name BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE checkpoints (
      id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
      start INTEGER NOT NULL, finish INTEGER, command TEXT, undoes INTEGER);
    UPDATE paths SET stamp = NULL WHERE head IN (SELECT id FROM versions WHERE content IS NOT NULL);
    """,
    // The first release tidies once `tidied_at` is an hour old, and would drop what checkpoints need and
    // what thinning has spared. In a history that commands look after, it is told that tidying has just run.
    """
    ALTER TABLE facts RENAME TO stored_facts;
    CREATE VIEW facts AS SELECT name, iif(
        name = 'tidied_at' AND (EXISTS (SELECT 1 FROM stored_facts WHERE name = 'scanned_at')
          OR EXISTS (SELECT 1 FROM checkpoints)),
        strftime('%s', 'now') * 1000000000, value) AS value
      FROM stored_facts;
    CREATE TRIGGER insert_fact INSTEAD OF INSERT ON facts BEGIN
      INSERT INTO stored_facts VALUES (new.name, new.value);
    END;
    CREATE TRIGGER update_fact INSTEAD OF UPDATE ON facts BEGIN
      UPDATE stored_facts SET value = new.value WHERE name = old.name;
    END;
    CREATE TRIGGER delete_fact INSTEAD OF DELETE ON facts BEGIN
      DELETE FROM stored_facts WHERE name = old.name;
    END;
    """,
    """
    ALTER TABLE versions ADD device TEXT;
    ALTER TABLE versions ADD is_inferred INTEGER;
    CREATE TABLE devices (id TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;
    """,
    "CREATE TABLE writing_devices (id TEXT PRIMARY KEY) WITHOUT ROWID;",
  ]

  /// Brings a database up to date, in one transaction, so that a kill leaves it as it was. A later
  /// format is refused before anything is written.
  static func prepare(_ database: Database) throws {
    let isUnmarked = try requireKnownFormat(database) == 0
    try database.execute(
      """
      PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
      PRAGMA wal_autocheckpoint = 100; PRAGMA journal_size_limit = 524288
      """)
    if isUnmarked { try database.execute("PRAGMA auto_vacuum = INCREMENTAL") }
    try database.chooseJournal()
    if !isUnmarked, try appliedMigrations(database) >= migrations.count { return }
    try database.transaction(writing: true) { try migrate(database) }
  }

  /// It looks at the database again, since another process may have been first.
  private static func migrate(_ database: Database) throws {
    if try requireKnownFormat(database) == 0 {
      // A copy made with `.dump` or `.recover` has its tables, and has lost only the number.
      if try database.int("SELECT count(*) FROM sqlite_schema WHERE name = 'versions'") == 0 {
        try database.execute(firstTables)
      }
      try database.execute("PRAGMA user_version = \(format)")
    }
    for (index, step) in migrations.enumerated().dropFirst(try appliedMigrations(database)) {
      try database.execute(step)
      try database.run("INSERT OR REPLACE INTO facts VALUES ('migrations', ?)", index + 1)
    }
  }

  private static func appliedMigrations(_ database: Database) throws -> Int {
    max(try database.int("SELECT value FROM facts WHERE name = 'migrations'") ?? 0, 0)
  }

  /// Returns the database's format, which is 0 before it has tables.
  @discardableResult
  static func requireKnownFormat(_ database: Database) throws -> Int {
    let found = try database.int("PRAGMA user_version") ?? 0
    guard found <= format else { throw Refusal.newerFormat(found, known: format) }
    return found
  }
}
