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

/// What `docwatchd` answers.
package struct SyncReport: Codable {
  /// Why the request was not carried out.
  package var failure: String?
  /// What was made or removed: this device's folder of records, and the lines in `.stignore`.
  package var files: [BytePath] = []
  package var status: SyncStatus = SyncStatus()

  package init() {}
}
