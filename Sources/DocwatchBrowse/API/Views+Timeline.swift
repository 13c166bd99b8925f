import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace

/// The folder's timeline, and one run in it.
extension Views {
  private struct Timeline: Encodable {
    struct Chart: Encodable {
      let start: Int
      let step: Int
      let counts: [Int]
    }

    struct Group: Encodable {
      let checkpoint: CheckpointJSON?
      let start: Int
      let end: Int
      let files: [File]
    }

    struct File: Encodable {
      let newest: VersionJSON
      /// The version that it had before.
      let before: Int?
      let event: String
      let formerPath: String?
      let count: Int
      let authors: [AuthorJSON]
      let hasOverwrite: Bool
    }

    let chart: Chart?
    let sittings: [Group]
    let hasMore: Bool
  }

  private struct Run: Encodable {
    struct File: Encodable {
      let before: VersionJSON?
      let after: VersionJSON?
    }

    let checkpoint: CheckpointJSON
    let undoneBy: String?
    let files: [File]
    let fileCount: Int
  }

  func filter() throws -> VersionFilter {
    var filter = VersionFilter(folder: workspace.prefix)
    filter.text = query["path"] ?? ""
    let times = try ["since", "until"].map {
      try number($0).map { Timestamp(nanoseconds: $0 * 1_000_000) }
    }
    let since = times[0] ?? .distantPast
    filter.period = since...max(since, times[1] ?? .distantFuture)
    return filter
  }

  func timeline() throws -> Response {
    let filter = try filter()
    let (sittings, hasMore) = try workspace.timeline(matching: filter, limit: limit())
    let offset = Duration.seconds(try number("zone", in: -1440...1440) ?? 0) * 60
    let chart = try workspace.activity(matching: filter, offset: offset).map {
      Timeline.Chart(
        start: $0.start.milliseconds, step: Int($0.step.components.seconds) * 1000,
        counts: $0.counts)
    }
    let groups = sittings.map { sitting in
      Timeline.Group(
        checkpoint: sitting.checkpoint.map(CheckpointJSON.init),
        start: sitting.period.lowerBound.milliseconds,
        end: sitting.period.upperBound.milliseconds, files: sitting.files.map(describe))
    }
    return try Response(json: Timeline(chart: chart, sittings: groups, hasMore: hasMore))
  }

  func run() throws -> Response {
    let checkpoint = try workspace.requireCheckpoint(named: query["name"] ?? "")
    let changes = try workspace.differences(
      in: workspace.folder, from: checkpoint.start, to: checkpoint.end ?? .distantFuture)
    let files = try changes.prefix(limit()).map {
      Run.File(before: $0.before.map(describe), after: $0.after.map(describe))
    }
    return try Response(
      json: Run(
        checkpoint: CheckpointJSON(checkpoint),
        undoneBy: workspace.undo(of: checkpoint, among: workspace.checkpoints())?.name,
        files: files, fileCount: changes.count))
  }

  private func describe(_ change: Sitting.FileChange) -> Timeline.File {
    var seen: Set<AuthorJSON> = []
    return Timeline.File(
      newest: describe(change.newest), before: describe(change.oldest).parent,
      event: change.event.rawValue,
      formerPath: change.versions.last { $0.event == .renamed }.flatMap { describe($0).formerPath },
      count: change.versions.count,
      authors: change.versions.map { AuthorJSON(ConflictSide($0)) }.filter {
        seen.insert($0).inserted
      },
      hasOverwrite: change.versions.contains(where: \.isOverwritten))
  }
}
