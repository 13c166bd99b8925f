import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace

/// The list of files, and one file's versions.
extension Views {
  private struct Versions: Encodable {
    let versions: [VersionJSON]
    let hasMore: Bool
  }

  func files() throws -> Response {
    let (filter, limit) = (try filter(), try limit())
    return try respond(
      with: workspace.files(matching: filter, limit: limit + 1))
  }

  func file() throws -> Response {
    let versions = try workspace.versions(of: workspace.currentPath(of: version("of")))
    return try respond(
      with: versions.filter { $0.event != .moved && $0.bytePath.isWithin(workspace.prefix) })
  }

  private func respond(with versions: [DocumentVersion]) throws -> Response {
    let limit = try limit()
    return try Response(
      json: Versions(
        versions: versions.prefix(limit).map(describe), hasMore: versions.count > limit))
  }
}
