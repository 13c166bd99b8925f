import DocwatchSystem

extension LockedDiskFile {
  func recover(leftover: BytePath) throws -> BytePath? {
    let folder = try lockedFolder()
    guard let temporary = TemporaryName(leftover), !folder.isAlive(owner: temporary.owner),
      try unlessAbsent({ try FileStatus(of: leftover, in: folder.descriptor) }) != nil
    else { return nil }
    let isLitter =
      switch temporary.stage {
      case .writing: true
      case .swap(let new, let old): try holds(oneOf: [new, old], at: leftover)
      case .redo(let new, let old): try holds(oneOf: [new, old], at: name)
      }
    guard isLitter else { return try keepConflict(renaming: leftover, in: folder) }
    // The crash may have come between an exchange and its fsync.
    try folder.synchronize()
    try folder.remove(leftover)
    return nil
  }

  private func holds(oneOf fingerprints: [String], at name: BytePath) throws -> Bool {
    do {
      let file = try unlessAbsent { try Descriptor.openFile(name, in: lockedFolder().descriptor) }
      guard let reading = try file?.readWhole(limit: settings.sizeLimit).reading else {
        return false
      }
      return reading.writer != .present && fingerprints.contains("\(Fingerprint(reading.content))")
    } catch is Refusal {
      return false
    }
  }
}
