import DocwatchHistory
import DocwatchService
import DocwatchSync
import DocwatchSystem
import DocwatchWorkspace

/// How a container's sync stands, and which of Syncthing's settings cost time or edits.
struct StatusCheck {
  private struct Release: Decodable {
    let version: String
  }

  private struct Need: Decodable {
    let needItems: Int
    let needDeletes: Int

    var count: Int { needItems + needDeletes }
  }

  private struct FolderState: Decodable {
    let state: String
    let error: String?
  }

  private struct Failures: Decodable {
    struct Failure: Decodable {
      let path: BytePath
      let error: BytePath
    }

    let errors: [Failure]?
  }

  /// How many files are named for one kind of problem.
  private static let mostFiles: Int = 10

  private let syncthing: Syncthing
  private let record: ContainerRecord
  private let records: RecordFolder

  init(_ syncthing: Syncthing, _ record: ContainerRecord) {
    (self.syncthing, self.record) = (syncthing, record)
    records = RecordFolder(root: record.root, device: syncthing.device)
  }

  func report() throws -> SyncStatus {
    var report = SyncStatus()
    let release: Release = try syncthing.get("system/version")
    report.syncthing = SyncStatus.Syncthing(
      release: release.version, address: syncthing.address, folder: syncthing.folder.id,
      device: syncthing.device)
    report.toReceive = try need(of: nil)
    report.unconfirmed = records.files.count { file in
      file.parent.name.text == syncthing.device && records.read(file)?.asksForAnswer == true
    }
    report.peers = try peers()
    let failures = try failures()
    report.problems =
      try failures + settingProblems(hasFailures: !failures.isEmpty) + fileProblems()
      + peerProblems()
    return report
  }

  private func need(of device: String?) throws -> Int? {
    if syncthing.folder.paused { return nil }
    let need: Need = try syncthing.get(
      "db/completion", device.map { [("device", BytePath($0))] } ?? [])
    return need.count
  }

  private func peers() throws -> [SyncStatus.Peer] {
    let connections = try syncthing.connections()
    return try syncthing.devices().compactMap { peer in
      let id = peer.device.id
      guard id != syncthing.device,
        let share = syncthing.folder.devices.first(where: { $0.deviceID == peer.deviceID })
      else { return nil }
      return SyncStatus.Peer(
        id: id, name: peer.device.name ?? "",
        state: peer.paused ? "paused" : connections[id] == nil ? "disconnected" : "connected",
        hasDocwatch: records.peers.contains(id), isUntrusted: share.isUntrusted,
        toSend: try need(of: peer.deviceID))
    }
  }

  /// What Syncthing itself reports.
  private func failures() throws -> [SyncStatus.Problem] {
    if syncthing.folder.paused { return [] }
    let folder: FolderState = try syncthing.get("db/status")
    if folder.state == "error" {
      return [
        SyncStatus.Problem(
          "Syncthing has stopped the folder: \(BytePath(folder.error ?? "")).",
          fix: "Mend that, and have Syncthing rescan the folder.")
      ]
    }
    let failures: Failures = try syncthing.get("folder/errors")
    let own = (failures.errors ?? []).compactMap { failure in
      syncthing.containerPath(of: failure.path).map { (path: $0, reason: failure.error) }
    }
    let problems = own.prefix(Self.mostFiles).map { path, reason in
      SyncStatus.Problem(
        "Syncthing cannot sync \(path): \(reason).",
        fix: reason.text.contains("permission denied")
          ? "Let the user who runs Syncthing read and write it, and its folder."
          : "Syncthing tries again by itself. If this stays, mend the cause.")
    }
    guard own.count > problems.count else { return problems }
    return problems + [
      SyncStatus.Problem(
        "Syncthing cannot sync \(own.count - problems.count) more.",
        fix: "Its page lists them as Failed Items.")
    ]
  }

  private func fileProblems() throws -> [SyncStatus.Problem] {
    let store = HistoryStore(record, warn: Log.warn)
    guard store.exists else { return [] }
    // Two strings are equal if they differ only in how an accent is encoded.
    let accented = try store.read { try $0.syncedPaths() }.filter { path in
      path.bytes.contains { $0 >= 0x80 } && record.currentStamp(of: path) != nil
    }
    let twins = Dictionary(grouping: accented, by: \.text).values.filter { $0.count > 1 }.map {
      $0[0]
    }.sorted()
    return try FileState.PossibleLoss.problems(in: store)
      + twins.prefix(Self.mostFiles).map {
        SyncStatus.Problem(
          "Two files are called \($0), with their accents encoded differently, and Syncthing syncs only one.",
          fix:
            "Combine them under one name. The program that saves the other should spell it in NFC.")
      }
  }

  /// `hasFailures` says whether Syncthing has given a reason for what it does not sync.
  private func settingProblems(hasFailures: Bool) throws -> [SyncStatus.Problem] {
    let folder = syncthing.folder
    let advanced = "In Syncthing, under Actions, Advanced, Folders, \(BytePath(folder.id)), set"
    let announcement =
      record.sync == nil || folder.paused ? nil : SyncLayout.announcement(of: syncthing.device)
    let isIgnored =
      try announcement.map { try syncthing.entry(of: $0)?.local.isTracked != true } ?? false
    return [
      (folder.paused, "The folder is paused.", "Resume it in Syncthing."),
      (
        folder.type != "sendreceive",
        "The folder is \(BytePath(folder.type)), so edits go one way only.",
        "Set its type to Send & Receive."
      ),
      (
        folder.pullerDelayS ?? 0 > 0,
        "Syncthing waits \(folder.pullerDelayS ?? 0) s before it fetches a change.",
        "\(advanced) pullerDelayS to 0."
      ),
      (
        folder.maxConflicts >= 0,
        "Syncthing keeps \(folder.maxConflicts) conflict copies of a file, and deletes any more.",
        "\(advanced) maxConflicts to -1."
      ),
      (
        folder.ignoreDelete, "Syncthing ignores deletions, so merged conflict copies stay.",
        "\(advanced) ignoreDelete to false."
      ),
      (
        record.sync != nil && !IgnoreFile(inFolder: syncthing.folderRoot).hasLines,
        "Syncthing syncs Docwatch's temporary files.", "Run `docwatch sync enable` again."
      ),
      (
        isIgnored && !hasFailures,
        "Syncthing does not sync \(SyncLayout.folder), so devices cannot compare notes.",
        "Put the line !\(SyncLayout.folder) at the top of .stignore."
      ),
    ].filter(\.0).map { SyncStatus.Problem($1, fix: $2) }
  }

  private func peerProblems() -> [SyncStatus.Problem] {
    records.newerPeers.map {
      SyncStatus.Problem(
        "Device \(BytePath($0)) has a later release of Docwatch.", fix: "Upgrade this one.")
    }
  }
}
