import DocwatchSystem
import Glibc

/// A time as Syncthing prints it: RFC 3339, with up to nine digits after the second.
struct SyncthingTime: Decodable {
  let timestamp: Timestamp

  init(from decoder: any Decoder) throws {
    let text = try decoder.singleValueContainer().decode(String.self)
    let numbers = text.prefix(19).split { !$0.isNumber }.compactMap { Int32($0) }
    let rest = text.dropFirst(19)
    let fraction = rest.hasPrefix(".") ? rest.dropFirst().prefix(while: \.isNumber) : ""
    let zone = rest.drop { $0 == "." || $0.isNumber }
    let offset = zone.dropFirst().split(separator: ":").compactMap { Int8($0) }.map(Int.init)
    guard numbers.count == 6, zone == "Z" || offset.count == 2 else {
      throw DecodingError.dataCorrupted(
        .init(codingPath: decoder.codingPath, debugDescription: "no time"))
    }
    var parts = tm()
    (parts.tm_year, parts.tm_mon, parts.tm_mday) = (numbers[0] - 1900, numbers[1] - 1, numbers[2])
    (parts.tm_hour, parts.tm_min, parts.tm_sec) = (numbers[3], numbers[4], numbers[5])
    let shift =
      offset.count == 2 ? (offset[0] * 3600 + offset[1] * 60) * (zone.hasPrefix("-") ? -1 : 1) : 0
    let seconds = timegm(&parts) - shift
    let nanoseconds = Int((fraction + "000000000").prefix(9)) ?? 0
    timestamp = Timestamp(
      nanoseconds: abs(seconds) < 9_000_000_000 ? seconds * 1_000_000_000 + nanoseconds : .min)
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
}

/// A change that Syncthing has found or made on disk.
struct DiskEvent: Decodable {
  struct Details: Decodable {
    let folder: String
    let path: BytePath
    let modifiedBy: Device
  }

  let id: Int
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
}
