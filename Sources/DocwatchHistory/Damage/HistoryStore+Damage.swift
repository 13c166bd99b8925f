import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Finding damage, and saving what can be saved.
extension HistoryStore {
  /// What could be taken from a damaged database.
  package struct Salvaged {
    package var versions: Int = 0
    /// Of those that are known to have been there. Versions on a page that cannot be read are not counted.
    package var lostVersions: Int = 0
    package var hasUnreadableParts: Bool = false
  }

  /// The folders of databases that were found damaged.
  package var damagedStores: [BytePath] {
    record.folder.entries.filter { $0.name.text.hasPrefix("damaged-") }
  }

  /// Those of them that `salvage` has not been through.
  package var unsalvagedStores: [BytePath] {
    damagedStores.filter { (try? FileStatus(of: Self.salvageMark(in: $0))) == nil }
  }

  /// What is wrong with the database and the contents in it. Changes nothing.
  package func check(progress: WorkProgress.Handler = { _ in }) throws(DocwatchError) -> [String] {
    progress(WorkProgress("Checking \(sizeOnDisk.asSize) of history"))
    return try checking { database in
      let faults = try Self.structuralFaults(of: database)
      return faults.isEmpty ? try HistoryTransaction(database, of: record).faults(progress) : faults
    }
  }

  /// Sets the database aside if SQLite finds it unsound.
  package func setAsideIfUnsound() throws(DocwatchError) {
    let identity = try? FileStatus(of: file).identity
    guard let fault = try checking(Self.structuralFaults).first else { return }
    do {
      try setAside(identity, because: Database.Corruption(description: fault))
    } catch {
      throw DocwatchError(cannot: "set aside", folder, error)
    }
  }

  /// Adds what can be read of one of the `damagedStores` to this history. The damaged one stays.
  package func salvage(_ damaged: BytePath) throws(DocwatchError) -> Salvaged {
    do {
      let (source, mark) = (damaged.appending(file.name), Self.salvageMark(in: damaged))
      var salvaged = Salvaged(hasUnreadableParts: true)
      if (try? FileStatus(of: source))?.size ?? 0 > 0 {
        let old = HistoryTransaction(try Database(source), of: record)
        // Lets SQLite read a file that is shorter than its header says.
        try old.database.execute("PRAGMA writable_schema = ON; PRAGMA query_only = ON")
        salvaged = try write { try Salvage(from: old, into: $0).run() }
      }
      _ = try mark.create(with: Data())
      return salvaged
    } catch {
      throw DocwatchError(cannot: "salvage", damaged, error)
    }
  }

  private static func salvageMark(in damaged: BytePath) -> BytePath {
    damaged.appending("salvaged")
  }

  private static func structuralFaults(of database: Database) throws -> [String] {
    try database.rows("PRAGMA integrity_check") { $0.text(0) }.filter { $0 != "ok" }
  }

  private func checking(_ findFaults: (Database) throws -> [String]) throws(DocwatchError)
    -> [String]
  {
    do {
      return try withConnection { database in
        try database.transaction(writing: false) { try findFaults(database) }
      }
    } catch let corruption as Database.Corruption {
      return [corruption.description]
    } catch {
      throw DocwatchError(cannot: "check the history in", folder, error)
    }
  }
}
