import DocwatchSync
import DocwatchSystem

/// What a device had when it went away. Syncthing tells that only by listing all that the device lacks, which is
/// slow in a large folder. So it is asked once for each absence.
struct AbsentDevice {
  let lastContact: Timestamp
  /// How far the index here had got.
  let sequence: Int
  /// Nil if that is too much to list.
  let lacks: Set<BytePath>?
}

extension SyncPass {
  /// Whether the folder's one device without Docwatch has the version that is in the index here.
  func isOnPlainDevice(_ path: BytePath, _ entry: IndexEntry) throws -> Bool {
    guard plainDevices.count == 1, let other = plainDevices.first, !entry.isBehind else {
      return false
    }
    if entry.holders.contains(other) { return true }
    guard try connections()[other] == nil,
      let (id, contact) = try syncthing.lastContacts().first(where: {
        Device(full: $0.key) == other
      })
    else { return false }
    if memory.absentDevice?.lastContact != contact {
      memory.absentDevice = try AbsentDevice(
        lastContact: contact, sequence: syncthing.lastSequence(),
        lacks: syncthing.filesNeeded(by: id))
    }
    guard let absent = memory.absentDevice, entry.local.sequence <= absent.sequence else {
      return false
    }
    return absent.lacks?.contains(path) == false
  }
}
