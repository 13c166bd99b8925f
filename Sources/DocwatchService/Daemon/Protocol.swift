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

/// The answer to `status` and `barrier`, as the daemon writes it and the command line reads it.
package struct DaemonStatus: Codable, Sendable {
  package struct Container: Codable, Sendable {
    package let path: String
    private let pathBase64: String?
    /// `scanning`, `watching` or `failing`; `unwatched` without a daemon.
    package let state: String
    package let warning: String?
    package let syncWarning: String?

    private enum CodingKeys: String, CodingKey {
      case path, state, warning
      case pathBase64 = "path_base64"
      case syncWarning = "sync_warning"
    }

    package init(
      _ root: BytePath, state: String, warning: String? = nil, syncWarning: String? = nil
    ) {
      path = root.text
      pathBase64 = root.base64UnlessUTF8
      self.state = state
      self.warning = warning
      self.syncWarning = syncWarning
    }
  }

  var version: Int = Request.protocolVersion
  package let release: String
  package let pid: Int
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
