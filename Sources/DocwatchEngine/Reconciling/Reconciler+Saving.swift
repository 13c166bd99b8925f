import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// From memory to disk.
extension Reconciler {
  /// Saves memory as it is now. Returns false if another program was first to write.
  func save(over disk: Disk, in locked: any LockedFile, running transactions: [Transaction<Value>])
    throws -> Bool
  {
    if case .gone = disk, memory.isDirty || !transactions.isEmpty, try locked.createFolder() {
      throw Interruption.lockAgain
    }
    for transaction in transactions { run(transaction) }
    let state = memory.snapshot
    for loser in state.losers {
      try file.keepConflict(
        encode(loser.value), from: encode(loser.ancestor), merged: try? encode(loser.merged),
        by: .app, in: locked)
      memory.removeFirstLoser()
    }
    guard state.isDirty || !file.isDurable else {
      // A transaction that has failed, or has changed nothing, leaves no folder behind.
      if case .gone = disk { file.storage.removeNewFolders() }
      return true
    }

    try codec.requireValid(state.value, for: path)
    let (content, seen) = (try encode(state.value), file.base)
    if content == seen, disk.content != nil, file.isDurable {
      memory.noteWritten(state.value)
      memory.noteSaved(state)
      return true
    }
    guard let written = try file.write(content, over: disk, seen: seen, as: .save, in: locked)
    else {
      return false
    }
    displaced.add(displacedBy: written, seen: seen)
    memory.noteWritten(state.value)
    try file.makeDurable(in: locked)
    memory.noteSaved(state)
    // The save can have moved or removed an unknown key, but has brought none.
    _ = memory.replaceWarnings(with: codec.warnings(for: content, at: path))
    if written.content != content { try absorb(written.content, in: locked) }
    return true
  }

  /// The bytes for a value, with the comments and line ends of the base.
  func encode(_ value: Value) throws(DocwatchError) -> Data {
    try codec.encode(value, over: file.base, for: path)
  }

  private func run(_ transaction: Transaction<Value>) {
    memory.editing {
      let before = memory.snapshot
      guard let value = transaction.change.take()?(before.value) else { return }
      memory.set(memory.including(editsSince: before, in: value, at: path))
    }
  }
}
