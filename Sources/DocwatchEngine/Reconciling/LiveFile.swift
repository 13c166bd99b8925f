import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// The file, once it can be acted on.
enum Disk {
  case gone
  case whole(Data)
  /// A writer has kept it open past the timeout.
  case unfinished(UnfinishedFile)

  var content: Data? {
    switch self {
    case .gone: nil
    case .whole(let content): content
    case .unfinished(let file): file.content
    }
  }
}

/// All that an idle document keeps of its file.
package struct RestingFile {
  let base: Data?
  fileprivate var identity: Fingerprint?
  fileprivate var lastLook: WholeFileJudge.LastLook = .never
  fileprivate var lastRecorded: LastRecorded = LastRecorded()

  /// For a file that has not been looked at. `base` is what the first value came from, if anything.
  package init(base: Data? = nil) {
    self.base = base
  }
}

/// The file at a document's path, as bytes: reads it when it is whole, writes it, keeps conflict
/// copies, and tells history of all three. It knows nothing of values.
final class LiveFile {
  /// After a failed `fsync` the kernel may have dropped the data, so only writing it again helps.
  private enum Durability {
    case durable
    /// Another program's bytes were carried over from a displaced file.
    case carryPending
    /// The app's edits were written, over this base.
    case savePending(previousBase: Data?)
  }

  private let context: PassContext
  private let hasLines: Bool
  private let onConflict: (_ copy: BytePath) -> Void
  private(set) var path: BytePath
  private(set) var storage: any Storage
  /// The last bytes known to be both on disk and in memory; nil if that is no file.
  private(set) var base: Data?
  /// Of the file last read or written.
  private var identity: Fingerprint?
  private var judge: WholeFileJudge
  private var lastRecorded: LastRecorded
  private var durability: Durability = .durable
  /// How often in a row another program has been first to write.
  private var lostRaceCount: Int = 0
  /// The version last kept as a conflict copy, so that a retry does not keep it again.
  private var lastKept: (content: Fingerprint, copy: BytePath)?
  /// What has happened since the last `endPass()`.
  private var pass: (result: SaveResult, nextLook: Instant?, modified: Timestamp?) = (
    .unchanged, nil, nil
  )

  /// `hasLines` says whether the file is text to which lines are added.
  init(
    _ path: BytePath, storage: any Storage, from resting: RestingFile, hasLines: Bool,
    context: PassContext, onConflict: @escaping (_ copy: BytePath) -> Void
  ) {
    self.path = path
    self.storage = storage
    self.hasLines = hasLines
    self.context = context
    self.onConflict = onConflict
    base = resting.base
    identity = resting.identity
    lastRecorded = resting.lastRecorded
    judge = WholeFileJudge(context.limits, lastLook: resting.lastLook)
  }

  /// Nil while a writer is being waited for, or a write is not durable.
  var resting: RestingFile? {
    guard judge.isAtRest, isDurable else { return nil }
    var resting = RestingFile(base: base)
    resting.identity = identity
    resting.lastLook = judge.lastLook
    resting.lastRecorded = lastRecorded
    return resting
  }

  var isDurable: Bool { if case .durable = durability { true } else { false } }

  /// The base that would be on disk after a crash.
  private var durableBase: Data? {
    if case .savePending(let previous) = durability { previous } else { base }
  }

  /// What a crash could take back. It is a step of its own, since the next open may find either end
  /// of it: if it added a line that the app has removed since, one step for both would say nothing.
  var unsyncedSave: SetAsideEdits.Step? {
    guard let base, base != durableBase else { return nil }
    return SetAsideEdits.Step(base: durableBase, content: base)
  }

  /// The time in history of the last version read or written.
  var lastTimestamp: Timestamp? { lastRecorded.timestamp }

  func note(_ hint: FileHint) {
    judge.note(hint)
  }

  func move(to path: BytePath, storage: any Storage) {
    lastRecorded.noteMove(from: self.path)
    relocate(to: path, storage: storage)
  }

  /// As `move`, without telling history.
  func relocate(to path: BytePath, storage: any Storage) {
    self.path = path
    self.storage = storage
  }

  /// The path now has another file, to which `content` has been saved.
  func startAfresh(from content: Data) {
    base = content
    identity = nil
    durability = .durable
    judge = WholeFileJudge(context.limits, lastLook: .never)
    lastRecorded = LastRecorded()
  }

  /// What this pass has done, and when to look again at a file that has a writer.
  func endPass() -> (result: SaveResult, nextLook: Instant?) {
    defer { pass = (.unchanged, nil, nil) }
    return (pass.result, pass.nextLook)
  }

  // MARK: Reading

  /// Reads the file, unless it is in the middle of somebody's save.
  func look(in locked: any LockedFile) throws(Interruption) -> Disk {
    let found: Reading?
    do {
      found = try locked.read(known: base)
    } catch {
      judge.noteFileWithoutWriter()
      throw .readFailed(DocwatchError(cannot: "read", path, error))
    }
    let now = context.clock.now
    guard let reading = found else {
      if let until = judge.judgeAbsence(of: locked, now: now) { throw .wait(until: until) }
      return .gone
    }
    identity = reading.stamp.identity
    pass.modified = reading.stamp.modified
    let disk: Disk
    switch judge.judge(
      reading, after: base, hasLines: hasLines, now: now,
      isOnlyAppendedTo: { locked.isOnlyAppendedTo })
    {
    case .wait(let until): throw .wait(until: until)
    case .whole: disk = .whole(reading.content)
    case .overdue(let file):
      pass.nextLook = file.nextLook
      disk = .unfinished(file)
    }
    record { $0.read(reading.content, stamp: reading.stamp, at: path) }
    return disk
  }

  /// After a look that has found no file: follows a rename, or else takes note of the deletion.
  func noteGone() throws(Interruption) {
    if let destination = identity.take().flatMap(context.locate) { throw .moved(to: destination) }
    record { $0.read(nil, stamp: nil, at: path) }
  }

  /// Memory has no edit, and the file is gone, so there is nothing left to make durable.
  func dropBase() {
    base = nil
    durability = .durable
  }

  /// Memory now holds all that is in `content`.
  func rebase(onto content: Data, isMerge: Bool) {
    base = content
    guard isMerge else { return }
    lastRecorded.noteMerge()
    pass.result.add(.merged)
  }

  // MARK: Writing

  enum Write {
    /// Memory's edits. The content becomes the base.
    case save
    /// What another program wrote to a displaced file. Memory has yet to take it in.
    case carry
  }

  /// What a write left behind.
  struct Written {
    /// What the file now begins with. Another program may have appended first.
    let content: Data
    let displaced: (any DisplacedFile)?
  }

  /// Puts `content` in the place of `seen`. Nil if another program was first to write.
  ///
  /// A writer that never pauses would be first every time. So the second try appends in place where
  /// that is all the change amounts to, and the third exchanges regardless and leaves the other's
  /// bytes to be recovered from the displaced file.
  func write(
    _ content: Data, over disk: Disk, seen: Data?, as kind: Write, in locked: any LockedFile
  )
    throws -> Written?
  {
    let hasWriter = if case .unfinished = disk { true } else { false }
    let written: Written
    if hasWriter || lostRaceCount > 0 || kind == .carry, isDurable, seen == disk.content,
      let tail = addedLines(from: seen, to: content), let result = try locked.append(tail)
    {
      written = Written(content: result, displaced: nil)
    } else if case .done(let new, let old) = try locked.replace(
      with: content, seen: seen, force: hasWriter || lostRaceCount > 1)
    {
      judge.noteFileWithoutWriter()
      identity = new
      written = Written(content: content, displaced: old)
    } else {
      try noteLostRace()
      return nil
    }

    lostRaceCount = 0
    if kind == .save {
      durability = .savePending(previousBase: durableBase)
      base = content
    } else if isDurable {
      durability = .carryPending
    }
    let isMerge = kind == .carry || written.content != content
    pass.result.add(isMerge ? .merged : .written)
    record { $0.wrote(written.content, as: identity, isMerge: isMerge, at: path) }
    return written
  }

  func makeDurable(in locked: any LockedFile) throws {
    try locked.makeDurable()
    durability = .durable
  }

  private func addedLines(from old: Data?, to new: Data) -> Data? {
    guard hasLines, let old, new.count > old.count, new.hasPrefix(old), old.isLineText,
      new.isLineText
    else { return nil }
    return new.dropFirst(old.count)
  }

  private func noteLostRace() throws {
    lostRaceCount += 1
    // Only a file that has to be rewritten in place can be lost so often.
    if lostRaceCount.isMultiple(of: 1000) {
      throw Refusal(.busy, "another program writes to it without pause")
    }
    if lostRaceCount.isMultiple(of: 8) {
      throw Interruption.wait(until: context.clock.now + .milliseconds(5))
    }
  }

  // MARK: Conflict copies

  /// Keeps a version that lost a conflict. It and the document's side were made from `base`, and
  /// `merged` is what the document holds because of them.
  func keepConflict(
    _ content: Data, from base: Data?, merged: Data?, by origin: DocumentVersion.Origin = .external,
    in locked: any LockedFile
  ) throws {
    let fingerprint = Fingerprint(content)
    if let lastKept, lastKept.content == fingerprint, storage.conflictExists(lastKept.copy) {
      return
    }
    let copy = try locked.keepConflict(content)
    lastKept = (fingerprint, copy)
    if let merged { context.remember(copy, ConflictAncestry(base: base ?? Data(), merged: merged)) }
    noteConflict(copy, holding: content, from: base, merged: merged, by: origin)
  }

  /// Takes note of a copy that has been made some other way. `content` is nil if it is not known.
  func noteConflict(
    _ copy: BytePath, holding content: Data?, from base: Data?, merged: Data? = nil,
    by origin: DocumentVersion.Origin = .external
  ) {
    pass.result.add(.conflicted(copies: [copy]))
    onConflict(copy)
    guard let sink = context.sink() else { return }
    let theirs = ConflictSide(
      hash: content.map(ContentHash.init(of:)), origin: origin,
      time: (origin == .external ? pass.modified : nil) ?? .now)
    let mine = ConflictSide(hash: nil, origin: .app, time: .now)
    var record = ConflictRecord(document: path, copy: copy, base: base, mine: mine, theirs: theirs)
    record.merged = merged
    sink(.conflict(record))
  }

  // MARK: History

  /// It was in the path's place before the save at `time`, or else before the latest version.
  func record(displaced content: Data, stamp: FileStamp, before time: Timestamp?) {
    pass.modified = stamp.modified
    record { _ in
      var version = ObservedVersion(path, .content(content), stamp: nil)
      version.isDisplaced = true
      version.modified = stamp.modified
      if let time { version.timestamp = time - .nanoseconds(1) }
      return version
    }
  }

  private func record(_ version: (inout LastRecorded) -> ObservedVersion?) {
    guard let sink = context.sink(), let version = version(&lastRecorded) else { return }
    sink(.version(version))
  }
}
