import DocwatchSystem
import FoundationEssentials

/// What `docwatch sync` asks of `docwatchd`, which alone can talk to Syncthing. It starts one for
/// the purpose, so this works whether or not a daemon runs.
package struct SyncRequest: Codable {
  package enum Verb: String, Codable {
    case enable, disable, status
  }

  /// Has `docwatchd` read one request from its input, and write the report.
  package static let flag: String = "--sync-request"

  package let verb: Verb
  package let container: BytePath
  package let home: BytePath?

  package init(_ verb: Verb, container: BytePath, home: BytePath?) {
    (self.verb, self.container, self.home) = (verb, container, home)
  }

  package func send() throws -> SyncReport {
    let output = try DaemonControl.program([BytePath(Self.flag)]).output(
      for: JSONEncoder().encode(self))
    return try JSONDecoder().decode(SyncReport.self, from: output)
  }
}

package struct SyncReport: Codable {
  package struct Syncthing: Codable {
    package let release: String
    package let address: BytePath
    package let folder: String
    package let device: String

    package init(release: String, address: BytePath, folder: String, device: String) {
      (self.release, self.address, self.folder, self.device) = (release, address, folder, device)
    }
  }

  package struct Peer: Codable {
    package let id: String
    package let name: String
    /// `connected`, `disconnected` or `paused`.
    package let state: String
    package let hasDocwatch: Bool
    package let toSend: Int?

    package init(id: String, name: String, state: String, hasDocwatch: Bool, toSend: Int?) {
      (self.id, self.name, self.state, self.hasDocwatch, self.toSend) = (
        id, name, state, hasDocwatch, toSend
      )
    }
  }

  package struct Problem: Codable {
    package let message: String
    package let fix: String

    package init(_ message: String, fix: String) {
      (self.message, self.fix) = (message, fix)
    }
  }

  /// Why the request was not carried out.
  package var failure: String?
  /// Nil if it cannot be reached.
  package var syncthing: Syncthing?
  /// What was made or removed: this device's folder of records, and the lines in `.stignore`.
  package var files: [BytePath] = []
  package var peers: [Peer] = []
  package var toReceive: Int?
  /// The files whose latest version not every device has confirmed.
  package var unacknowledged: Int = 0
  package var problems: [Problem] = []

  package init() {}
}
