import DocwatchHistory
import DocwatchSystem

/// What to undo.
package enum UndoTarget {
  /// A run, an undo or a restore; or all since a moment.
  case checkpoint(Checkpoint)
  case version(DocumentVersion)

  /// It has what came after the lower bound, and up to the upper.
  var period: ClosedRange<Timestamp> {
    switch self {
    case .checkpoint(let checkpoint):
      checkpoint.start...max(checkpoint.end ?? .distantFuture, checkpoint.start)
    case .version(let version): version.timestamp - .nanoseconds(1)...version.timestamp
    }
  }
}

extension Workspace {
  /// The version with this number, or else the checkpoint of this name. Nil if there is no such checkpoint.
  package func undoTarget(named name: String) throws -> UndoTarget? {
    guard let number = Int(name) else {
      return try checkpoint(named: name).map(UndoTarget.checkpoint)
    }
    guard let version = try store.read({ try $0.version(number) }) else {
      throw DocwatchError(
        .notFound, cannot: "find version \(number) in", folder,
        "`docwatch log` lists those there are")
    }
    return .version(version)
  }

  /// What it did to each file.
  func changes(of target: UndoTarget) throws -> [FileDifference] {
    let period = target.period
    guard case .version(var version) = target else {
      return try differences(in: record.root, from: period.lowerBound, to: period.upperBound)
    }
    if version.event == .moved, let destination = version.otherPath,
      let arrival = try store.read({ try $0.version(of: destination, at: version.timestamp) })
    {
      version = arrival
    }
    let change = try difference(madeBy: version)
    guard change.before != nil || version.event == .created else {
      throw DocwatchError(
        .notFound, cannot: "undo version \(version.id) of", shown(version.bytePath),
        "history does not have what was there before")
    }
    // A rename has also taken away the file that had the name.
    let replaced = try store.read { try $0.version(of: version.bytePath, at: period.lowerBound) }
    return [change]
      + (change.isRename && replaced?.size != nil
        ? [FileDifference(before: replaced, after: nil)] : [])
  }
}
