import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Other programs' SQLite databases. One is consistent only together with its journal or log, and history
/// cannot read the two at the same instant. See sqlite.org/howtocorrupt.html.
enum SQLiteFile {
  private static let header: Data = Data("SQLite format 3\0".utf8)
  private static let journals: [String] = ["-journal", "-wal"]

  static func isDatabase(_ file: Descriptor) throws -> Bool {
    try file.read(upTo: header.count, at: 0) == header
  }

  /// Whether it is a journal, a log or the shared memory of a database, which are of no use by themselves.
  static func isCompanion(_ file: BytePath) -> Bool {
    guard
      let ending = (journals + ["-shm"]).first(where: {
        file.bytes.suffix($0.utf8.count).elementsEqual($0.utf8)
      })
    else { return false }
    return (try? open(BytePath(file.bytes.dropLast(ending.utf8.count))).map(isDatabase)) == true
  }

  /// Whether this is a database that may be half changed, or lack its latest commits. To be asked right after
  /// the read.
  static func isTorn(_ version: ObservedVersion, _ reading: JudgedReading, at file: BytePath)
    -> Bool
  {
    guard reading.content.starts(with: header) else { return false }
    let database = (try? file.followingLinks()) ?? file
    // A journal that has done its work is gone, empty, or starts with zeros.
    if journals.contains(where: {
      (try? open(BytePath(database.bytes + $0.utf8))?.read(upTo: 1))?.first ?? 0 != 0
    }) {
      return true
    }
    // A whole transaction can have passed since, or in the same tick of the clock.
    return reading.isOverdue
      && (!version.isStampFirm || (try? FileStatus(of: database).stamp) != reading.stamp)
  }

  private static func open(_ file: BytePath) -> Descriptor? {
    guard (try? FileStatus(of: file))?.kind == .file else { return nil }
    return try? Descriptor(file, to: .read)
  }
}
