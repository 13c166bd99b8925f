import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// Where devices keep their records, within a synced container.
package enum SyncLayout {
  package static let folder: BytePath = ".docwatch"

  /// The file by which a device says that it takes part.
  package static func announcement(of device: String) -> BytePath {
    folder.appending(BytePath(device)).appending("device.json")
  }

  package static func record(of path: BytePath, by device: String) -> BytePath {
    let name = ContentHash(of: Data(path.bytes)).description.prefix(32)
    return folder.appending(BytePath(device)).appending("\(name).json")
  }
}
