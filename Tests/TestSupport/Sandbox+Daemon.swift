import Docwatch
import Foundation

/// A line of `docwatch log --json`.
package struct LoggedVersion: Decodable, Sendable {
  package let version: String
  package let path: String
  package let time: String
  package let size: Int
  package let origin: String
  package let event: String
  package let app: String?
  package let parent: String?
  package let stored: Bool
  package let overwritten: Bool
}

extension Sandbox {
  /// Starts `docwatchd`, and returns once it is ready. `prefix` is a command that runs it.
  package func daemon(_ prefix: String = "", isUnprivileged: Bool = false) async throws -> Child {
    let daemon = try start("\(prefix) exec \(isUnprivileged ? Self.unprivileged : "") docwatchd")
    try await eventually("the daemon: \(daemon.errors)") { daemon.errors.contains("Ready") }
    return daemon
  }

  /// Runs a script that may fail.
  package func attempt(_ script: String) async throws -> Child.Ending {
    try await start(script).finish()
  }

  /// Runs a script that must succeed, and decodes each line of its output.
  package func lines<Line: Decodable>(_ script: String, as type: Line.Type = Line.self) async throws
    -> [Line]
  {
    try await run(script).split(separator: "\n").map {
      try JSONDecoder().decode(type, from: Data($0.utf8))
    }
  }

  /// The log of a path in `w`, oldest first.
  package func log(_ path: String = "") async throws -> [LoggedVersion] {
    try await lines("docwatch -C w log --json \(path)").reversed()
  }

  /// The content of each version of a file in `w` that has one, oldest first.
  package func contents(of path: String) async throws -> [String] {
    var contents: [String] = []
    for version in try await log(path) where version.stored {
      contents.append(try await run("docwatch -C w show \(path) --version \(version.version)"))
    }
    return contents
  }

  /// The history of `w`, for use in this process.
  package func store(warn: @escaping (DocwatchError) -> Void = { _ in }) throws -> HistoryStore {
    let state = BytePath(path("home/.local/state/docwatch"))
    return HistoryStore(try ContainerRecord(BytePath(path("w")), in: state), warn: warn)
  }
}
