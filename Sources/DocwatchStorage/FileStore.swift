import DocwatchSystem
import FoundationEssentials

/// Where a program's files are: on disk, or in memory for an app's tests. Paths are absolute, and
/// any call may block.
package protocol FileStore: Sendable {
  var clock: any BlockingClock { get }
  var limits: WaitLimits { get }

  /// `permissions` are for a file that has to be created.
  func storage(for path: BytePath, permissions: UInt32?) -> any Storage
  /// For a conflict copy, whose read is refused if it is a link. Sync tools bring links too, and
  /// one in a copy's place could lead to any private file.
  func storage(forCopy path: BytePath) -> any Storage

  /// Removes a file that has no writer and holds `seen`; nil is for one that cannot be read. Returns
  /// whether it is gone. What another program writes at the last moment is kept, under the file's
  /// name or as a conflict copy. Of a link, only the link is removed.
  func remove(_ path: BytePath, ifHolding seen: Data?) throws -> Bool

  /// Clears up after the saves that were killed in a folder. `formerNames` help to tell whose file
  /// a leftover is, where that document is gone.
  func recoverLeftovers(in folder: BytePath, formerNames: () -> [BytePath]) -> [Recovery]
}

extension FileStore {
  /// Waits for a writer within the limits. Nil if there is no file.
  package func read(_ path: BytePath) throws -> JudgedReading? {
    try WholeRead(storage(for: path, permissions: nil), limits: limits).wait(on: clock)
  }

  /// Keeps a version as a conflict copy of a document, and returns the copy's path.
  package func keepConflict(_ content: Data, of path: BytePath) throws -> BytePath {
    let storage = storage(for: path, permissions: nil)
    while true {
      let copy: BytePath? = try storage.whileLocked(limits: limits, clock: clock) { file in
        if try file.createFolder() { return nil }
        // The copy takes the document's mode.
        _ = try? file.read(known: nil)
        return try file.keepConflict(content)
      }
      if let copy { return copy }
    }
  }
}
