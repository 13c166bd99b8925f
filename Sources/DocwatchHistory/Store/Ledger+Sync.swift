import DocwatchFiles
import FoundationEssentials

/// What sync keeps about each file. It is here so that `forget` erases it and retention spares the
/// contents that it needs.
extension Ledger {
  package struct SyncState {
    package let bytes: Data
    /// Whether there is work left that a restart has to take up.
    package let isOpen: Bool
    package let pins: Set<ContentHash>

    package init(bytes: Data, isOpen: Bool, pins: Set<ContentHash>) {
      self.bytes = bytes
      self.isOpen = isOpen
      self.pins = pins
    }
  }

  package func setSyncState(_ state: SyncState?, of path: BytePath) throws {
    try database.run("DELETE FROM sync_states WHERE name = ?", path)
    try database.run("DELETE FROM pins WHERE name = ?", path)
    guard let state else { return }
    try database.run(
      "INSERT INTO sync_states VALUES (?, ?, ?)", path, state.isOpen ? 1 : 0, state.bytes)
    for hash in state.pins { try database.run("INSERT INTO pins VALUES (?, ?)", path, hash.bytes) }
  }
}
