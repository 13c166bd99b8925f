import DocwatchHistory
import DocwatchSync
import DocwatchSystem

/// A time as Syncthing prints it: RFC 3339, with up to nine digits after the second.
struct SyncthingTime: Decodable {
  let timestamp: Timestamp

  init(from decoder: any Decoder) throws {
    let text = try decoder.singleValueContainer().decode(String.self)
    guard let time = CalendarTime(iso8601: text.utf8), time.offset != nil else {
      throw DecodingError.dataCorrupted(
        .init(codingPath: decoder.codingPath, debugDescription: "no time"))
    }
    let nanoseconds = Int((time.fraction + "000000000").prefix(9)) ?? 0
    timestamp =
      Timestamp(nanoseconds: 0) + (.seconds(time.secondsSince1970) + .nanoseconds(nanoseconds))
  }
}

/// What Syncthing's index holds of a file.
struct IndexEntry: Decodable {
  struct File: Decodable {
    let deleted: Bool
    let invalid: Bool
    let modified: SyncthingTime
    let modifiedBy: Device
    let size: Int
    /// Rises with each change of the index.
    let sequence: Int
    /// Such as `ABCDEFG:17`.
    let version: [String]?

    var vector: Vector {
      let pairs = (version ?? []).map { $0.split(separator: ":") }.filter { $0.count == 2 }
      return Vector(pairs.map { (String($0[0]), UInt64($0[1]) ?? 0) }, uniquingKeysWith: max)
    }

    var isTracked: Bool { !invalid && vector[modifiedBy] != nil }

    /// Whether it is of the file with this stamp, or with nil of no file.
    func describes(_ stamp: FileStamp?) -> Bool {
      isTracked
        && (stamp.map { !deleted && $0.size == size && $0.modified == modified.timestamp }
          ?? deleted)
    }
  }

  /// As it was last scanned or delivered here.
  let local: File
  /// The version that wins among all devices.
  let global: File
  private let availability: [Holder]?

  private struct Holder: Decodable {
    let id: String
  }

  /// The connected devices that have the version which wins.
  var holders: [Device] { availability?.map { Device(full: $0.id) } ?? [] }

  /// Whether the file here is to be replaced.
  var isBehind: Bool { global.vector != local.vector && !local.invalid }

  /// The entry of a file that has been delivered, and is not in `local` yet. Syncthing enters deliveries in batches.
  func justDelivered(_ stamp: FileStamp?) -> File? {
    stamp != nil && !local.describes(stamp) && global.describes(stamp) ? global : nil
  }
}

/// A change that Syncthing has found or made on disk.
struct DiskEvent: Decodable {
  struct Details: Decodable {
    let folder: String
    let path: BytePath
    let action: String
    let modifiedBy: Device
  }

  let time: SyncthingTime
  let type: String
  let data: Details

  var isDelivery: Bool { type == "RemoteChangeDetected" }
}

struct SystemStatus: Decodable {
  let myID: String
  let tilde: BytePath
  let startTime: SyncthingTime
}

struct FolderSettings: Decodable {
  struct Share: Decodable {
    let deviceID: String
    private let encryptionPassword: String?

    /// Whether the device gets the folder encrypted, and so cannot edit it.
    var isUntrusted: Bool { encryptionPassword?.isEmpty == false }
  }

  struct Versioning: Decodable {
    let type: String
    let fsPath: BytePath?
  }

  let id: String
  let path: BytePath
  let type: String
  let paused: Bool
  let maxConflicts: Int
  let ignoreDelete: Bool
  /// Since Syncthing 2.
  let pullerDelayS: Double?
  let devices: [Share]
  let markerName: BytePath
  let versioning: Versioning
}

struct DeviceSettings: Decodable {
  let deviceID: String
  private let name: String
  let paused: Bool

  var device: SyncDevice { SyncDevice(Device(full: deviceID), name: name) }
}

extension Device {
  /// From an id with all its characters.
  init(full id: String) {
    self.init(id.prefix(7))
  }
}
