import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace

/// The answers to one GET request.
struct Views {
  private struct State: Encodable {
    let folder: String
    /// It changes whenever a view would.
    let stamp: String
    let disputes: Int
  }

  static var all: [String: (Views) -> () throws -> Response] {
    [
      "api/state": Views.state, "api/timeline": Views.timeline, "api/run": Views.run,
      "api/files": Views.files,
      "api/file": Views.file, "api/diff": Views.diff, "api/image": Views.image,
      "api/search": Views.search,
      "api/disputes": Views.disputes, "api/dispute": Views.dispute,
    ]
  }

  let workspace: Workspace
  let query: [String: String]

  /// Nil if the query lacks it. The range keeps sums and products of it from overflowing.
  func number(_ name: String, in range: ClosedRange<Int> = 0...(1 << 42)) throws -> Int? {
    guard let text = query[name], !text.isEmpty else { return nil }
    guard let number = Int(text), range.contains(number) else {
      throw Refusal(
        .undecodable, "`\(name)` must be a number from \(range.lowerBound) to \(range.upperBound).")
    }
    return number
  }

  /// How many items a list is to have at most.
  func limit() throws -> Int { try number("limit", in: 1...100_000) ?? 500 }

  func version(_ name: String) throws -> DocumentVersion {
    guard let number = try number(name) else {
      throw Refusal(.undecodable, "`\(name)` must name a version.")
    }
    return try workspace.version(inFolder: number)
  }

  func describe(_ version: DocumentVersion) -> VersionJSON { VersionJSON(version, in: workspace) }

  private func state() throws -> Response {
    let (disputes, checkpoints) = (try workspace.disputes(), try workspace.checkpoints())
    let inHome = BytePath(environment: "HOME").flatMap(workspace.folder.relative)
    var hasher = Hasher()
    hasher.combine(try workspace.lastVersionNumber())
    hasher.combine(checkpoints.map { [$0.start, $0.end] })
    hasher.combine(disputes.map(\.id))
    // A dispute's sides are read from disk. History records nothing of one that is moved away and back at once.
    hasher.combine(disputes.flatMap(\.files).map { try? FileStatus(of: $0).stamp.digest() })
    return try Response(
      json: State(
        folder: (inHome.map(BytePath("~").appending) ?? workspace.folder).description,
        stamp: String(hasher.finalize()),
        disputes: disputes.count))
  }
}
