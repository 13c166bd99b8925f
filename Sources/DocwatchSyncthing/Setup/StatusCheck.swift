import DocwatchHistory
import DocwatchService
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

  private struct Connections: Decodable {
    struct Connection: Decodable {
      let connected: Bool
    }

    let connections: [String: Connection]
  }

  private struct DeviceSettings: Decodable {
    let deviceID: String
    let name: String
    let paused: Bool
  }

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
      file.parent.name.text == syncthing.device && records.read(file)?.nodes.isEmpty == false
    }
    report.peers = try peers()
    report.problems = try settingProblems() + peerProblems(report.peers)
    return report
  }

  private func need(of device: String?) throws -> Int? {
    if syncthing.folder.paused { return nil }
    let need: Need = try syncthing.get(
      "db/completion", device.map { [("device", BytePath($0))] } ?? [])
    return need.count
  }

  private func peers() throws -> [SyncStatus.Peer] {
    let (connections, devices): (Connections, [DeviceSettings]) = (
      try syncthing.get("system/connections"), try syncthing.get("config/devices")
    )
    let shared = Set(syncthing.folder.devices.map(\.deviceID))
    return try devices.filter {
      shared.contains($0.deviceID) && !$0.deviceID.hasPrefix(syncthing.device)
    }.map { peer in
      let (id, isConnected) = (
        Device(peer.deviceID.prefix(7)), connections.connections[peer.deviceID]?.connected == true
      )
      return SyncStatus.Peer(
        id: id, name: peer.name,
        state: peer.paused ? "paused" : isConnected ? "connected" : "disconnected",
        hasDocwatch: records.peers.contains(id), toSend: try need(of: peer.deviceID))
    }
  }

  private func settingProblems() throws -> [SyncStatus.Problem] {
    let folder = syncthing.folder
    let advanced = "In Syncthing, under Actions, Advanced, Folders, \(BytePath(folder.id)), set"
    let announcement =
      record.sync == nil || folder.paused ? nil : SyncLayout.announcement(of: syncthing.device)
    let isShared =
      try announcement.map { try syncthing.entry(of: $0)?.local.isTracked == true } ?? true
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
        !isShared, "Syncthing does not sync \(SyncLayout.folder), so nothing can be merged.",
        "Put the line !\(SyncLayout.folder) at the top of .stignore."
      ),
    ].filter(\.0).map { SyncStatus.Problem($1, fix: $2) }
  }

  private func peerProblems(_ peers: [SyncStatus.Peer]) -> [SyncStatus.Problem] {
    peers.filter { !$0.hasDocwatch }.map {
      SyncStatus.Problem(
        "Conflicts with \(BytePath($0.name)) (\($0.id)) cannot be merged.",
        fix: "Run `docwatch sync enable` there.")
    }
      + records.newerPeers.map {
        SyncStatus.Problem(
          "Device \(BytePath($0)) has a later release of Docwatch.", fix: "Upgrade this one.")
      }
  }
}
