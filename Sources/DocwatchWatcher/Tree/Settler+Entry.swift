import DocwatchStorage
import DocwatchSystem

extension Settler {
  /// In an object of its own, so that the entries of a storm stay small.
  final class Judging {
    var judge: WholeFileJudge

    init(_ limits: WaitLimits, since: Instant) {
      judge = WholeFileJudge(limits)
      judge.note(FileHint(nil, at: since))
    }
  }

  /// The difference at one path. A reference, so that the settler's indexes need not hash the path.
  /// Only the settler changes it.
  final class Entry: Hashable {
    let path: BytePath
    let serial: Int
    /// When the difference began.
    let since: Instant
    var reported: FileStamp?
    var current: FileStamp?
    /// When `current` last changed.
    var changedAt: Instant
    /// Made by the first review that cannot rule out a writer, which few entries meet.
    var judging: Judging?
    /// Whether it has passed only because its writer was waited for long enough.
    var isOverdue: Bool = false
    var activity: Activity = Activity()
    /// When to review the entry: zero for at once, and nil once it has passed.
    var due: Instant?
    var isRemoved: Bool = false
    /// Whether a change of permissions alone is a difference.
    var countsPermissions: Bool = false

    init(_ path: BytePath, reported: FileStamp?, serial: Int, since: Instant) {
      self.path = path
      self.serial = serial
      self.since = since
      self.reported = reported
      current = reported
      changedAt = since
    }

    /// Whether the file is another than the one reported at this path.
    var isReplaced: Bool { reported?.identity != current?.identity }

    var differs: Bool {
      guard let reported, var current else { return isReplaced }
      // `chmod` moves the status-change time too, and events tell the two apart.
      if !activity.isBlind, !countsPermissions { current.changed = reported.changed }
      return activity.wrote || current != reported
    }

    var isReadyToReport: Bool { due == nil && !isRemoved }

    /// Whether the entry waited, so that the file may have changed with no event to say so.
    var hasWaited: Bool { due != .zero }

    static func == (left: Entry, right: Entry) -> Bool { left === right }

    func hash(into hasher: inout Hasher) {
      hasher.combine(ObjectIdentifier(self))
    }
  }
}
