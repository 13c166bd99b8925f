import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// A line that a client sends to the daemon. `docs/daemon.md` describes the protocol.
struct Request: Codable {
  static let protocolVersion: Int = 1

  var version: Int = protocolVersion
  let request: String
  var container: BytePath?
  var since: String?
}

/// The answer to `status` and `barrier`, as the command line reads it.
package struct DaemonStatus: Decodable, Sendable {
  package struct Container: Decodable, Sendable {
    package let path: String
    /// `scanning`, `watching` or `failing`.
    package let state: String
    package let warning: String?
    package let syncWarning: String?

    private enum CodingKeys: String, CodingKey {
      case path, state, warning
      case syncWarning = "sync_warning"
    }
  }

  package let pid: Int
  package let release: String
  package let containers: [Container]
}

extension ChangePage.Change {
  /// `path` is the file's, as the reader knows it.
  package func json(path: BytePath) -> JSONLine {
    JSONLine { line in
      line.add("event", event.rawValue)
      line.add("path", bytes: path.bytes)
      line.add("size", version.size)
      line.add("time", version.time.asTimestamp)
      line.add("version", version.id)
      line.add("origin", version.origin.description)
    }
  }
}
