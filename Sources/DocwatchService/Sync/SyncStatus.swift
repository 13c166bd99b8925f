import DocwatchSystem

/// How a container's sync stands. `docwatch sync --json` prints these very fields.
package struct SyncStatus: Codable {
  package struct Syncthing: Codable {
    package let release: String
    package let address: String
    package let folder: String
    package let device: String

    package init(release: String, address: BytePath, folder: String, device: String) {
      self.release = release
      self.address = address.text
      self.folder = folder
      self.device = device
    }
  }

  package struct Peer: Codable {
    package let id: String
    package let name: String
    /// `connected`, `disconnected` or `paused`.
    package let state: String
    package let hasDocwatch: Bool
    /// Whether it gets the folder encrypted.
    package let isUntrusted: Bool
    package let toSend: Int?

    private enum CodingKeys: String, CodingKey {
      case name, state
      case id = "device"
      case hasDocwatch = "docwatch"
      case isUntrusted = "untrusted"
      case toSend = "to_send"
    }

    package init(
      id: String, name: String, state: String, hasDocwatch: Bool, isUntrusted: Bool, toSend: Int?
    ) {
      self.id = id
      self.name = name
      self.state = state
      self.hasDocwatch = hasDocwatch
      self.isUntrusted = isUntrusted
      self.toSend = toSend
    }
  }

  package struct Problem: Codable {
    package let message: String
    package let fix: String

    package init(_ message: String, fix: String) {
      self.message = message
      self.fix = fix
    }
  }

  /// Nil if it cannot be reached.
  package var syncthing: Syncthing?
  package var peers: [Peer] = []
  package var toReceive: Int?
  /// How many files have a latest version that not every device has confirmed.
  package var unconfirmed: Int?
  package var problems: [Problem] = []

  private enum CodingKeys: String, CodingKey {
    case syncthing, peers, unconfirmed, problems
    case toReceive = "to_receive"
  }

  package init() {}
}
