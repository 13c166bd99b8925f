import DocwatchSystem

/// Freeing space on a disk that is full. SQLite needs room to delete, as it logs each page that it changes.
extension HistoryStore {
  private static let smallestReserve: Int = 256 << 10
  /// How many pages are given back at first, when there is no room to log more.
  private static let smallestStep: Int = 8

  /// A file that only holds room, to be given up when that is needed.
  private var reserve: BytePath { record.folder.appending("reserve") }

  /// Runs `body`, which frees space. If the disk is full, runs it again with the reserve given up, and
  /// without overwriting what is deleted.
  package func makingRoom<Result>(_ body: () throws(DocwatchError) -> Result) throws(DocwatchError)
    -> Result
  {
    do {
      return try body()
    } catch {
      guard error.code == .noSpace else { throw error }
    }
    try? reserve.removeTree()
    isShortOfRoom = true
    defer { isShortOfRoom = false }
    // The attempt has left its pages in the log.
    if exists { _ = try? use("free") { try $0.emptyLog() } }
    return try body()
  }

  /// Gives the disk back what deleted rows have left.
  func releaseFreePages() throws(DocwatchError) {
    try use("shrink") { database in
      var step = Self.smallestStep
      while case let free = try database.int("PRAGMA freelist_count") ?? 0, free > 0 {
        try database.maintain("PRAGMA incremental_vacuum(\(isShortOfRoom ? step : free))")
        // A database that was copied with `.dump` cannot shrink this way.
        guard isShortOfRoom, try database.emptyLog(),
          try database.int("PRAGMA freelist_count") != free
        else { break }
        // Each step makes room for a larger one.
        step += step / 4
      }
    }
    if !isShortOfRoom, record.isRegistered { keepReserve() }
  }

  /// Deleting changes about one page in a few hundred, besides a handful in each table.
  private func keepReserve() {
    let size = Self.smallestReserve + sizeOnDisk / 100
    guard (try? FileStatus(of: reserve))?.size ?? 0 < size / 10 * 9 else { return }
    try? reserve.createPrivateFile()
    try? Descriptor(reserve, to: .write).allocate(size)
  }
}
