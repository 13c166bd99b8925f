import DocwatchEngine
import DocwatchHistory
import DocwatchService
import DocwatchStorage
import DocwatchSync
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// Carries out what a `Step` has decided.
extension SyncedFile {
  /// Stops before the state is to be stored, which a pass does for all its files at once.
  func carryOutEffects() throws {
    while let effect = effects.first {
      if case .store = effect { return }
      effects.removeFirst()
      if try !carryOut(effect) { effects = [] }
    }
  }

  func storeState(in transaction: HistoryTransaction) throws {
    guard case .store(let state) = effects.first else { return }
    effects.removeFirst()
    try transaction.setSyncState(state.stored(), of: path)
    pass.memory.renameCandidates[path] = nil
    for copy in state.copies
    where self.state?.copies.contains(where: { $0.name == copy.name && $0.id == copy.id }) != true {
      guard let author = state[copy.id].flatMap(author), author != device else { continue }
      try transaction.noteAuthor(ofCopy: copy.name, holding: copy.id.hash, author)
    }
    for loss in state.possibleLosses
    where loss.isWaitOver && self.state?.possibleLosses.contains(loss) != true {
      Log.write("warning: \(try loss.problem(of: place, in: transaction).message)")
    }
  }

  /// Returns false if the remaining effects no longer hold, since a file has changed.
  private func carryOut(_ effect: Effect) throws -> Bool {
    switch effect {
    case .write(let target, let content, let replaced, let source):
      pass.waiting.formUnion([path, target])
      pass.memory.unwritten[path] = nil
      do {
        let isDone =
          try content.map { try write($0, to: target, over: replaced, from: source) }
          ?? remove(target, holding: replaced)
        if !isDone { pass.memory.unwritten[path] = content.map { ($0, source) } }
        // The record is still to be published: it does not mention this merge, and other devices wait for it.
        return isDone || target == path
      } catch let error as DocwatchError where [.readOnly, .permissionDenied].contains(error.code) {
        Log.warn(error)
        pass.memory.readOnly.insert(path)
        return false
      }
    case .touch:
      pass.waiting.insert(path)
      guard try isAsSeen() else { return false }
      try place.touch()
    case .keepCopy(let conflict): try keepCopy(of: conflict)
    case .describe(let copy, let conflict):
      // A device that was off can tell later that it was the author.
      let known = try pass.store.read { try $0.origins(ofCopy: copy) }
      guard known == nil || known?.theirs.device == nil && author(of: conflict.loser) != nil else {
        break
      }
      pass.editor.note(try record(of: conflict, copy: pass.root.appending(copy)))
      Log.write("Kept both versions of \(place): not all could be merged")
    case .remove(let copy):
      guard let reading = copies[copy] else { break }
      pass.waiting.insert(path)
      if try pass.editor.remove(pass.root.appending(copy), holding: reading, undo: .required) {
        pass.written.append(copy)
      }
    case .bringBack(let copy, let version):
      let file = pass.root.appending(copy)
      guard let content = try pass.store.read({ try version.hash.flatMap($0.content) }),
        (try? FileStatus(of: file)) == nil
      else { break }
      try file.replace(with: content, isPrivate: true)
      try AccessRights(of: place)?.apply(to: file)
      try file.touch(version.modified)
      pass.written.append(copy)
    case .setTime(let copy, let time):
      let file = pass.root.appending(copy)
      guard try unlessAbsent({ try FileStatus(of: file) })?.stamp == copies[copy]?.stamp else {
        break
      }
      // Only its owner may, and that can be the user that Syncthing runs as.
      guard (try? file.touch(time)) != nil else { break }
      pass.waiting.insert(path)
      try pass.syncthing.scan([copy])
    case .dismissOverwrite(let hash):
      try pass.store.write { try $0.dismissOverwrites(at: path, of: hash) }
    case .noteWritingDevices(let devices):
      try pass.store.write { try $0.noteWritingDevices(devices) }
    case .publish(let record):
      pass.written += try pass.records.publish(record, of: path).map { [$0] } ?? []
    case .wake(let delay): pass.wakes[path] = delay
    case .store: break
    }
    return true
  }

  private func write(
    _ content: Data, to target: BytePath, over replaced: ContentHash?, from source: Effect.Source
  )
    throws -> Bool
  {
    let file = pass.root.appending(target)
    let mode = try pass.store.read { try $0.timeline(of: target, from: .distantPast, limit: 8) }
      .compactMap(\.rights?.permissions).last
    // If Syncthing delivers a version during this save, that one stands and our merge is not written. It
    // may be a peer's merge of the same edits, and merging the two could double them.
    let result = try pass.editor.save(
      file, as: .merge, undo: .ifRecorded, permissions: mode, givesWay: true
    ) { [self] in
      try $0.map(ContentHash.init(of:)) == replaced && (target != path || isAsSeen())
        ? content : nil
    }
    for copy in result.copies { Log.write("Another edit of \(file) is kept as \(copy)") }
    guard result == .written else { return false }
    let (hash, other) = (
      ContentHash(of: content), source.versions.compactMap(author).last { $0 != device }
    )
    let inferred = try pass.store.write { history in
      if let other { try history.noteMerge(at: target, of: hash, withEditsFrom: other) }
      return try source.isInferred ? history.noteInferredMerge(at: target, of: hash) : nil
    }
    Log.write(
      "Merged concurrent edits of \(file)"
        + (inferred.map { ", from an inferred ancestor; `docwatch undo \($0.id)` takes that back" }
          ?? ""))
    return true
  }

  private func remove(_ target: BytePath, holding hash: ContentHash?) throws -> Bool {
    let file = pass.root.appending(target)
    guard let reading = try pass.editor.files.read(file), ContentHash(of: reading.content) == hash,
      try pass.editor.remove(file, holding: reading, undo: .required, origin: .merge)
    else { return false }
    Log.write("Removed \(file), whose edits have followed its rename")
    return true
  }

  private func keepCopy(of conflict: Effect.Conflict) throws {
    let document = pass.root.appending(conflict.path)
    guard let hash = conflict.loser.id.hash,
      let content = try pass.store.read({ try $0.content(hash) }),
      !document.parent.entries.contains(where: {
        $0 != document && Conflict(copy: $0).document == document
          && (try? pass.editor.readCopy($0))?.content == content
      })
    else { return }
    let record = try record(of: conflict, copy: document)
    _ = try pass.editor.keepConflict(
      content, of: document, base: record.base, mine: record.mine, theirs: record.theirs)
    Log.write("Kept both versions of \(document): not all could be merged")
  }

  /// Of a version that only a copy has told of, the copy's maker is known. That is its author, unless it is a hub.
  private func author(of version: Version) -> Device? {
    let others = pass.peers + (state?.currentVersion.vector ?? [:]).keys
    let hasHub = others.contains { $0 != device && !pass.neighbours.contains($0) }
    let mayBeHub = hasHub && version.vector == nil && pass.plainDevices.contains(version.author)
    return version.author.isEmpty || mayBeHub ? nil : version.author
  }

  private func record(of conflict: Effect.Conflict, copy: BytePath) throws -> ConflictRecord {
    try pass.store.read { history in
      let sides = try [conflict.winner, conflict.loser].map { version in
        ConflictSide(
          hash: version.id.hash, origin: version.author == device ? .external : .sync,
          device: try author(of: version).map(history.device),
          time: version.id.modified)
      }
      var record = ConflictRecord(
        document: pass.root.appending(conflict.path), copy: copy,
        base: try conflict.base.flatMap {
          $0 == ContentHash(of: Data()) ? Data() : try history.content($0)
        }, mine: sides[0], theirs: sides[1])
      record.merged = try history.newest(at: conflict.path)?.hash.flatMap(history.content)
      return record
    }
  }
}
