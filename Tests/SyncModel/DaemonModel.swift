import DocwatchFormats
import DocwatchHistory
import DocwatchSync
import DocwatchSystem
import DocwatchWorkspace
import Foundation

/// Docwatch on one device: the real `Step`, with a history in memory and the model's folder around it.
final class DaemonModel {
  private let folder: SyncthingModel
  private let peers: [Device]
  private(set) var state: FileState?
  private(set) var isRunning: Bool = true
  /// Whether something has changed since the last step.
  var isDue: Bool = true
  private(set) var wakeAt: Timestamp?
  /// What the last step has yet to carry out.
  private(set) var effects: [Effect] = []
  /// All that history has ever had.
  private(set) var contents: [ContentHash: Data] = [:]
  private var writingDevices: Set<Device>
  private var saves: [FileObservation.Save] = []
  /// Whether any state that it has stored has had a version or a copy twice.
  private(set) var hasListedTwice: Bool = false
  /// The copies that history has recorded since the last step that was stored.
  private var recordedCopies: [FileObservation.Copy] = []
  private var reviewedCopies: Int = 0
  private var copyNames: Set<String> = []
  private var lastSeenCopies: [String: Version.ID] = [:]
  private var wasWatched: Bool = false
  private var unwritten: UnwrittenMerge?
  /// The folder as the last step has found it.
  private var observed: [String: SyncthingModel.File] = [:]

  init(_ folder: SyncthingModel, peers: [Device], writingDevices: Set<Device>) {
    (self.folder, self.peers, self.writingDevices) = (folder, peers, writingDevices)
  }

  func kill() {
    (isRunning, wasWatched, effects, wakeAt, unwritten) = (false, false, [], nil, nil)
  }

  func start() {
    (isRunning, isDue) = (true, true)
  }

  /// Has history take in the folder as it is.
  func record() {
    recordDocument(isSafe: false)
    for name in folder.copies {
      guard let id = version(at: name),
        lastSeenCopies.updateValue(id, forKey: name)?.hash != id.hash
      else {
        continue
      }
      recordedCopies.append(FileObservation.Copy(name: BytePath(name), id: id, now: folder.now))
    }
  }

  /// A save through Docwatch, which records what it replaces whether or not the daemon runs.
  func save(_ content: Data?) {
    recordDocument(isSafe: false)
    folder.write(content.map(SyncthingModel.Content.text), to: World.document)
    recordDocument(isSafe: true)
  }

  /// What `docwatch resolve` does after its save.
  func resolve(_ name: String) {
    record()
    var copy = FileObservation.Copy(name: BytePath(name), id: version(at: name), now: folder.now)
    copy.resolvedAs = saves.last?.id
    recordedCopies.append(copy)
    folder.write(nil, to: name)
  }

  func step(plainDevices: [Device], connected: [Device], isSent: Bool) {
    (isDue, wakeAt) = (false, nil)
    record()
    let isShared = plainDevices.count == 1 && folder.knows(plainDevices[0], toHave: World.document)
    let replaced = folder.unscanned.contains(World.document) ? folder.index[World.document] : nil
    for name in folder.unscanned.sorted() { folder.scan(name) }
    guard let entry = folder.index[World.document] else { return }
    let id = Version.ID(
      hash: entry.content?.data.map(ContentHash.init(of:)), modified: entry.modified)
    var seen = FileObservation(
      path: BytePath(World.document), device: folder.id, now: folder.now,
      disk: Version(id: id, author: entry.modifiedBy, vector: entry.vector))
    seen.saves = Array(
      saves[(saves.lastIndex { $0.time <= state?.seenAt ?? .distantFuture } ?? 0)...])
    seen.wasWatched = wasWatched
    seen.unwritten = unwritten
    seen.isBehind = folder.needed[World.document] != nil
    seen.copies = copies().map { found in
      var copy = found
      copy.isShared = connected.contains { folder.knows($0, toHave: copy.name.text) }
      return copy
    }
    if !wasWatched, let state {
      seen.copiesMadeUnseen = folder.copyTimes.count { $0 > state.seenAt }
      seen.isLogWhole = true
    }
    seen.connected = connected
    seen.makesCopies = folder.maxConflicts > 0
    seen.copyLimit = seen.makesCopies ? folder.maxConflicts : nil
    seen.peers = peers
    seen.plainDevices = plainDevices
    seen.areRecordsRelayed = plainDevices.count == 1
    seen.writingDevices = writingDevices
    seen.isSent = isSent
    seen.onPlainDevice = isShared ? replaced?.vector : nil
    for device in peers + [folder.id] {
      if case .record(let record) = folder.disk[Self.recordName(device)]?.content {
        seen.records[device] = record
      }
    }
    var archive = Archive(
      content: { [contents] in contents[$0] }, versions: pastVersions,
      syntax: { _ in FileSyntax(.markdown) })
    archive.isFetchingCopy = { [folder] in folder.needed.keys.contains(where: SyncthingModel.isCopy)
    }
    archive.isFetchingRecord = { [folder, peers] in
      peers.contains { folder.needed[Self.recordName($0)] != nil }
    }
    archive.lastDeliveryTime = { [folder] in folder.lastDeliveryTime }
    archive.lastRecordTime = { [folder] in folder.disk[Self.recordName($0)]?.changed }
    effects = Step.effects(from: state, on: seen, archive)
    (wasWatched, observed) = (true, folder.disk)
    reviewedCopies = recordedCopies.count
  }

  /// Carries out the next effect, and returns it.
  func act() -> Effect {
    let effect = effects.removeFirst()
    switch effect {
    case .write(_, let content, _, let source):
      (isDue, unwritten) = (true, nil)
      if isAsObserved(World.document) {
        save(content)
      } else {
        unwritten = content.map { ($0, source) }
      }
    case .touch:
      isDue = true
      guard isAsObserved(World.document) else {
        effects = []
        break
      }
      folder.write(observed[World.document]?.content, to: World.document)
    case .keepCopy(let conflict):
      guard let hash = conflict.loser.id.hash, let content = contents[hash],
        !folder.disk.contains(where: {
          $0.key.hasPrefix("kept") && $0.value.content == .text(content)
        })
      else { break }
      send(.text(content), as: "kept-\(hash.description.prefix(8))")
    case .remove(let copy):
      isDue = true
      if isAsObserved(copy.text) { send(nil, as: copy.text) }
    case .bringBack(let copy, let version):
      isDue = true
      guard let content = version.hash.flatMap({ contents[$0] }), folder.disk[copy.text] == nil
      else { break }
      lastSeenCopies[copy.text] = nil
      folder.write(.text(content), to: copy.text, modified: version.modified)
      folder.scan(copy.text)
    case .setTime(let copy, let time):
      isDue = true
      guard isAsObserved(copy.text) else { break }
      folder.write(folder.disk[copy.text]?.content, to: copy.text, modified: time)
      folder.scan(copy.text)
    case .noteWritingDevices(let devices): writingDevices.formUnion(devices)
    case .store(let new):
      state = new
      if Self.listsAnythingTwice(new) { hasListedTwice = true }
      recordedCopies.removeFirst(reviewedCopies)
    case .publish(let record):
      send(record.map(SyncthingModel.Content.record), as: Self.recordName(folder.id))
    case .wake(let delay): wakeAt = folder.now + delay
    case .describe, .dismissOverwrite: break
    }
    return effect
  }

  static func recordName(_ device: Device) -> String { ".docwatch/\(device)" }

  private static func listsAnythingTwice(_ state: FileState) -> Bool {
    Set(state.nodes.map(\.id)).count < state.nodes.count
      || Dictionary(grouping: state.copies, by: \.name).values.contains {
        Set($0.map(\.id)).count < $0.count
      }
  }

  private func isAsObserved(_ name: String) -> Bool { folder.disk[name] == observed[name] }

  private func send(_ content: SyncthingModel.Content?, as name: String) {
    folder.write(content, to: name)
    folder.scan(name)
  }

  private func copies() -> [FileObservation.Copy] {
    var gone =
      (state?.copies ?? []).map { FileObservation.Copy(name: $0.name, id: $0.id, now: folder.now) }
      + recordedCopies
    gone.removeAll { $0.id?.hash == version(at: $0.name.text)?.hash }
    // Syncthing's log of events tells of those that came and went unseen.
    for name in folder.index.keys.sorted()
    where SyncthingModel.isCopy(name) && copyNames.insert(name).inserted
      && lastSeenCopies[name] == nil
    {
      if !wasWatched {
        gone.append(FileObservation.Copy(name: BytePath(name), id: nil, now: folder.now))
      }
    }
    let present = folder.copies.map { name in
      var copy = FileObservation.Copy(name: BytePath(name), id: version(at: name), now: folder.now)
      copy.age = folder.disk[name].map { folder.now - $0.changed }
      return copy
    }
    return (gone + present).map { found in
      var copy = found
      copy.winner = copy.name.text.split(separator: "-").last.map(String.init)
      copy.entry = folder.index[copy.name.text].map {
        .init(vector: $0.vector, modifiedBy: $0.modifiedBy, isDeleted: $0.content == nil)
      }
      return copy
    }
  }

  private func version(at name: String) -> Version.ID? {
    guard let file = folder.disk[name], let data = file.content.data else { return nil }
    let hash = ContentHash(of: data)
    contents[hash] = data
    return Version.ID(hash: hash, modified: file.modified)
  }

  private func recordDocument(isSafe: Bool) {
    var id = version(at: World.document) ?? Version.ID(hash: nil, modified: folder.now)
    guard id.hash != saves.last?.id.hash else { return }
    if let file = folder.disk[World.document], !folder.unscanned.contains(World.document),
      file.modified != file.changed, (file.changed.nanoseconds / 1000).isMultiple(of: 16)
    {
      folder.onQuirk(.timeSetLate)
      id = Version.ID(hash: id.hash, modified: file.changed - .milliseconds(6))
    }
    let time = max(
      folder.disk[World.document]?.changed ?? folder.now,
      (saves.last?.time ?? .distantPast) + .nanoseconds(1))
    saves.append(
      FileObservation.Save(
        id, time: time, isOnTop: isSafe,
        isLocal: id.modified == folder.disk[World.document]?.changed))
  }

  private func pastVersions() -> [PastVersion] {
    let all = saves.filter { $0.id.hash != nil }.map(\.id)
    return zip([nil] + all, all).map { before, id in
      var past = PastVersion(
        id.hash, modified: id.modified, after: [before?.hash], isOneSave: false,
        isNew: before == nil)
      past.wasSeenCreated = before == nil
      return past
    }
  }
}
