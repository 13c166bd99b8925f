import CSQLite
import DocwatchSystem
import FoundationEssentials

/// One connection to an SQLite database, for one thread at a time.
final class Database {
  /// The current row of a query.
  struct Row {
    fileprivate let statement: OpaquePointer

    func isNull(_ column: Int32) -> Bool { sqlite3_column_type(statement, column) == SQLITE_NULL }
    func int(_ column: Int32) -> Int { Int(sqlite3_column_int64(statement, column)) }
    func optionalInt(_ column: Int32) -> Int? { isNull(column) ? nil : int(column) }
    func timestamp(_ column: Int32) -> Timestamp { Timestamp(nanoseconds: int(column)) }
    func text(_ column: Int32) -> String { String(decoding: data(column), as: UTF8.self) }
    func optionalText(_ column: Int32) -> String? { isNull(column) ? nil : text(column) }
    func path(_ column: Int32) -> BytePath { BytePath(data(column)) }
    func optionalPath(_ column: Int32) -> BytePath? { isNull(column) ? nil : path(column) }

    func data(_ column: Int32) -> Data {
      guard let start = sqlite3_column_blob(statement, column) else { return Data() }
      return Data(bytes: start, count: Int(sqlite3_column_bytes(statement, column)))
    }
  }

  /// SQLite has found that the file is not a sound database. An error in a statement, such as "no
  /// such column", is not that: the data may be perfectly good.
  struct Corruption: Error, CustomStringConvertible {
    let description: String
  }

  static let lockTimeout: Duration = .seconds(5)

  /// SQLite before 3.51.3 can lose a commit if one connection empties the log while another writes to it
  /// (the "WAL-reset bug" of sqlite.org/wal.html). So both are done under the lock on this folder.
  private let folder: Descriptor
  private var connection: OpaquePointer?
  /// Prepared statements that are not running.
  private var statements: [String: OpaquePointer] = [:]

  /// `isAlone` shuts other connections out for as long as this one lasts, and so needs no shared memory.
  init(_ path: BytePath, isAlone: Bool = false) throws {
    folder = try Descriptor(path.parent, to: .list)
    let flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX
    try check(path.withCString { sqlite3_open_v2($0, &connection, flags, nil) })
    sqlite3_busy_timeout(connection, Int32(Self.lockTimeout / .milliseconds(1)))
    if isAlone { try execute("PRAGMA locking_mode = EXCLUSIVE") }
  }

  deinit {
    for statement in statements.values { sqlite3_finalize(statement) }
    sqlite3_close(connection)
  }

  /// Runs statements that take no values.
  func execute(_ script: String) throws {
    try check(sqlite3_exec(connection, script, nil, nil, nil))
  }

  /// Returns how many rows were changed.
  @discardableResult
  func run(_ sql: String, _ values: (any SQLValue)?...) throws -> Int {
    try step(sql, values) { _ in }
    return Int(sqlite3_changes(connection))
  }

  /// Returns the new row's id.
  func insert(_ sql: String, _ values: (any SQLValue)?...) throws -> Int {
    try step(sql, values) { _ in }
    return Int(sqlite3_last_insert_rowid(connection))
  }

  func rows<Element>(
    _ sql: String, _ values: (any SQLValue)?..., as read: (Row) throws -> Element
  ) throws -> [Element] {
    var elements: [Element] = []
    try step(sql, values) { elements.append(try read($0)) }
    return elements
  }

  /// For more rows than memory should hold.
  func forEachRow(_ sql: String, _ values: (any SQLValue)?..., visit: (Row) throws -> Void) throws {
    try step(sql, values, visit)
  }

  /// The first column of the only row; nil if there is none, or if that is NULL.
  func int(_ sql: String, _ values: (any SQLValue)?...) throws -> Int? {
    var found: Int?
    try step(sql, values) { found = $0.optionalInt(0) }
    return found
  }

  /// Takes the write-ahead log where that works. It needs memory that all connections share, which a network
  /// filesystem cannot give.
  func chooseJournal() throws {
    let wanted = folder.isRemote ? "delete" : "wal"
    if try rows("PRAGMA journal_mode", as: { $0.text(0) }) == [wanted] { return }
    do {
      try folder.whileLocked(within: Self.lockTimeout) {
        try execute("PRAGMA journal_mode = \(wanted)")
      }
    } catch let refusal as Refusal where refusal.code == .busy {
      // Another process has it open. The next one to open it alone makes the change.
    }
  }

  /// Runs statements that write, but cannot be part of a transaction.
  func maintain(_ script: String) throws {
    try folder.whileLocked(within: Self.lockTimeout) { try execute(script) }
  }

  /// Writes the database anew, with nothing but its rows. That takes a copy of it, which goes into a file without a name
  /// beside it: it may not fit into memory, and is too private for any other folder.
  func rewrite() throws {
    // The folder is named through its descriptor, since SQL has no room for every byte of a path.
    try execute("PRAGMA temp_store = FILE; PRAGMA temp_store_directory = '\(folder.path)'")
    defer { try? execute("PRAGMA temp_store_directory = ''; PRAGMA temp_store = MEMORY") }
    try maintain("VACUUM")
  }

  /// Moves all of the log into the database. Returns false if a reader stands in the way.
  func emptyLog() throws -> Bool {
    try folder.whileLocked(within: Self.lockTimeout) {
      try int("PRAGMA wal_checkpoint(TRUNCATE)") == 0
    }
  }

  /// A writing transaction takes the lock at its start, where SQLite can wait for it.
  func transaction<Result>(writing: Bool, _ body: () throws -> Result) throws -> Result {
    guard writing else { return try transaction(startedBy: "BEGIN", body) }
    return try folder.whileLocked(within: Self.lockTimeout) {
      try transaction(startedBy: "BEGIN IMMEDIATE", body)
    }
  }

  private func transaction<Result>(startedBy start: String, _ body: () throws -> Result) throws
    -> Result
  {
    try run(start)
    do {
      let result = try body()
      try run("COMMIT")
      return result
    } catch {
      if sqlite3_get_autocommit(connection) == 0 { try? execute("ROLLBACK") }
      throw error
    }
  }

  func releaseMemory() {
    sqlite3_db_release_memory(connection)
  }

  private func step(_ sql: String, _ values: [(any SQLValue)?], _ visit: (Row) throws -> Void)
    throws
  {
    var prepared = statements.removeValue(forKey: sql)
    if prepared == nil { try check(sqlite3_prepare_v2(connection, sql, -1, &prepared, nil)) }
    guard let statement = prepared else { return }
    defer {
      sqlite3_reset(statement)
      sqlite3_clear_bindings(statement)
      sqlite3_finalize(statements.updateValue(statement, forKey: sql))
    }
    for (position, value) in zip(Int32(1)..., values) {
      if let value { try check(value.bind(to: statement, at: position)) }
    }
    while true {
      let result = sqlite3_step(statement)
      guard result == SQLITE_ROW else { return try check(result) }
      try visit(Row(statement: statement))
    }
  }

  private func check(_ result: Int32) throws {
    if result == SQLITE_OK || result == SQLITE_DONE { return }
    let message = String(cString: sqlite3_errmsg(connection))
    switch result & 0xFF {
    case SQLITE_CORRUPT, SQLITE_NOTADB: throw Corruption(description: message)
    case SQLITE_BUSY, SQLITE_LOCKED: throw Refusal.keptLocked
    case SQLITE_FULL: throw Refusal(.noSpace, "no space left on device")
    case SQLITE_IOERR, SQLITE_CANTOPEN:
      let cause = sqlite3_system_errno(connection)
      throw cause == 0 ? Refusal(.system, message) : SystemError(cause)
    default: throw Refusal(.system, message)
    }
  }
}
