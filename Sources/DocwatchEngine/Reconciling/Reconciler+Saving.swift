import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// From memory to disk.
extension Reconciler {
  /// Saves memory as it is now. Returns false if another program was first to write.
  func save(over disk: Disk, in locked: any LockedFile, running transactions: [Transaction<Value>])
    throws
    -> Bool
  {
    if case .gone = disk, memory.isDirty || !transactions.isEmpty, try locked.createFolder() {
      throw Wait(until: clock())
    }
    for transaction in transactions {
      memory.editing {
        if let value = transaction.change.take()?(memory.untrackedValue, storage) {
          memory.set(value)
        }
      }
    }
    let state = memory.snapshot
    for loser in state.losers {
      try keepConflict(codec.encode(loser.value, over: base, for: path), in: locked)
      memory.removeFirstLoser()
    }
    guard state.isDirty || needsRewrite else { return true }
    let content = try codec.encode(state.value, over: base, for: path)
    if content == base, disk.content != nil, !needsRewrite {
      memory.noteWritten(state.value)
      memory.noteSaved(state)
      return true
    }
    guard let written = try write(content, over: disk, seen: base, .usual, in: locked) else {
      return false
    }
    durableBase = durableBase ?? .some(base)
    base = content
    memory.noteWritten(state.value)
    try makeDurable(in: locked)
    memory.noteSaved(state)
    if written != content { try absorb(written, in: locked) }
    return true
  }

  enum WriteMethod {
    case usual
    /// The new bytes were appended by another program, and are best appended again.
    case preferAppending
  }

  /// Returns what the file now begins with, or nil if another program was first to write.
  ///
  /// A writer that never pauses would be first every time. So the second try appends in place where
  /// that is all the change amounts to, and the third exchanges regardless and leaves the other's
  /// bytes to be recovered from the displaced file.
  func write(
    _ content: Data, over disk: Disk, seen: Data?, _ method: WriteMethod, in locked: any LockedFile
  ) throws -> Data? {
    var isOpen = false
    if case .open = disk { isOpen = true }
    if isOpen || lostRaceCount > 0 || method == .preferAppending,
      let seen, seen == disk.content, content.count > seen.count, content.hasPrefix(seen),
      codec.isAppendable(seen), codec.isAppendable(content), !needsRewrite,
      let written = try locked.append(content.dropFirst(seen.count))
    {
      (lostRaceCount, needsRewrite) = (0, true)
      tell(wrote: written, isMerge: method == .preferAppending || written != content)
      return written
    }
    let force = isOpen || lostRaceCount > 1
    guard
      case .done(let identity, let old) = try locked.replace(
        with: content, seen: seen, force: force)
    else {
      lostRaceCount += 1
      // Only a file that has to be rewritten in place can be lost so often.
      if lostRaceCount.isMultiple(of: 1000) {
        throw Refusal(.busy, "another program writes to it without pause")
      }
      if lostRaceCount.isMultiple(of: 8) { throw Wait(until: clock() + .milliseconds(5)) }
      return nil
    }
    (lostRaceCount, needsRewrite) = (0, true)
    judge.noteReplacement()
    self.identity = identity
    tell(wrote: content, isMerge: method == .preferAppending)
    if let old {
      displaced.append(
        Displaced(old, base: seen ?? Data(), savedAt: lastRecorded.timestamp, at: clock()))
    }
    return content
  }

  func makeDurable(in locked: any LockedFile) throws {
    try locked.makeDurable()
    (needsRewrite, durableBase) = (false, nil)
  }
}

extension Disk {
  var content: Data? {
    switch self {
    case .gone: nil
    case .whole(let content), .open(let content): content
    }
  }
}
