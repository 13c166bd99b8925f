import Foundation

/// A running `docwatch watch --json w`.
package final class WatchProcess {
  package struct Event: Decodable, Sendable {
    package let event: String
    package let path: String?
    package let from: String?
    package let size: Int?
    package let files: Int?
    package let message: String?

    /// Such as `modified f` or `renamed a -> b`.
    package var summary: String {
      "\(event) " + (from.map { "\($0) -> " } ?? "") + (path ?? message ?? "")
    }
  }

  package let child: Child
  package let fileCount: Int?
  private let sandbox: Sandbox

  /// Returns once it is ready. `prefix` is a command that runs it.
  package init(in sandbox: Sandbox, _ arguments: String = "", prefix: String = "") async throws {
    self.sandbox = sandbox
    child = try sandbox.start("exec \(prefix) docwatch watch --json \(arguments) w")
    fileCount = try Self.decode(await child.nextLine()).files
  }

  private static func decode(_ line: String) throws -> Event {
    try JSONDecoder().decode(Event.self, from: Data(line.utf8))
  }

  /// The events for all changes so far. A new file is reported after everything before it, so one
  /// serves as the barrier that the program has no way to offer.
  package func settledEvents() async throws -> [Event] {
    let marker = "marker-\(UUID())"
    try sandbox.write("", to: "w/\(marker)")
    var events: [Event] = []
    try await eventually("the marker; so far \(events.suffix(5))") {
      events += try child.takeLines().map(Self.decode)
      return events.contains { $0.path == marker }
    }
    try FileManager.default.removeItem(atPath: sandbox.path("w/\(marker)"))
    try await eventually("the marker's end") {
      events += try child.takeLines().map(Self.decode)
      return events.contains { $0.path == marker && $0.event == "deleted" }
    }
    return events.filter { $0.path != marker }
  }
}
