import DocwatchHistory
import DocwatchSystem

/// Changes that belong together: those of one command, or those between two pauses.
package struct Sitting {
  /// What became of one file.
  package struct FileChange {
    /// Newest first, and never empty.
    package fileprivate(set) var versions: [DocumentVersion]

    package var newest: DocumentVersion { versions[0] }
    package var oldest: DocumentVersion { versions[versions.count - 1] }
    /// A file that was created and then edited counts as created.
    package var event: DocumentVersion.Event {
      newest.size == nil
        ? .deleted
        : versions.last { ![.modified, .deleted].contains($0.event) }?.event ?? .modified
    }
  }

  /// No change for this long ends one.
  package static let pause: Duration = .seconds(30 * 60)

  /// The run, undo or restore that has made the changes; or a named moment, which has none.
  package let checkpoint: Checkpoint?
  package fileprivate(set) var period: ClosedRange<Timestamp>
  /// The one that was changed last comes first.
  package fileprivate(set) var files: [FileChange] = []
}

/// How many versions came about in each of some equal stretches of time.
package struct Activity {
  fileprivate static let steps: [Int] = [
    60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86400, 7 * 86400, 28 * 86400,
  ]
  fileprivate static let mostBars: Int = 72

  package let start: Timestamp
  package let step: Duration
  package let counts: [Int]
}

extension Workspace {
  /// It rises with each version that is recorded.
  package func lastVersionNumber() throws -> Int {
    try store.read { try $0.lastVersionNumber() }
  }

  /// The last version of each file, deleted ones too, by path.
  package func files(matching filter: VersionFilter, limit: Int) throws -> [DocumentVersion] {
    try store.read { try $0.newest(matching: filter, limit: limit) }
  }

  /// The latest versions, in sittings, newest first. `hasMore` says whether the limit has left some out.
  package func timeline(matching filter: VersionFilter, limit: Int) throws -> (
    sittings: [Sitting], hasMore: Bool
  ) {
    let found = try store.read { try $0.versions(matching: filter, limit: limit + 1) }
    let (versions, hasMore) = (found.prefix(limit), found.count > limit)
    let all = try checkpoints()
    var commands = all.filter { $0.end != nil }.sorted { $0.end ?? $0.start < $1.end ?? $1.start }
    // Those without changes of their own: a named moment, a command that has not ended, and one that did nothing.
    let oldest = hasMore ? found[limit].timestamp : .distantPast
    var marks = try store.read { history in
      try all.filter { checkpoint in
        guard checkpoint.start >= oldest, filter.period.contains(checkpoint.start) else {
          return false
        }
        guard let end = checkpoint.end else { return true }
        var during = VersionFilter(folder: "")
        during.period = checkpoint.start...end
        return try checkpoint.kind == .run && history.firstTime(matching: during) == nil
      }
    }
    var sittings: [Sitting] = []
    var places: [BytePath: Int] = [:]
    func addMarks(after time: Timestamp) {
      while let mark = marks.last, mark.start >= time {
        sittings.append(
          Sitting(checkpoint: marks.removeLast(), period: mark.start...mark.start))
      }
    }
    for version in versions {
      let time = version.timestamp
      addMarks(after: time)
      while commands.last?.start ?? .distantPast >= time { commands.removeLast() }
      let command = commands.last.flatMap { time <= $0.end ?? $0.start ? $0 : nil }
      let goesOn = sittings.last.map {
        $0.checkpoint == command && (command != nil || $0.period.lowerBound - time < Sitting.pause)
      }
      if goesOn != true {
        sittings.append(Sitting(checkpoint: command, period: time...time))
        places = [:]
      }
      let last = sittings.count - 1
      sittings[last].period = time...sittings[last].period.upperBound
      let place = places.removeValue(forKey: version.bytePath) ?? sittings[last].files.count
      if place == sittings[last].files.count { sittings[last].files.append(.init(versions: [])) }
      sittings[last].files[place].versions.append(version)
      // Before a rename, the file has another name.
      places[(version.event == .renamed ? version.otherPath : nil) ?? version.bytePath] = place
    }
    if !hasMore, filter.text.isEmpty || !sittings.isEmpty { addMarks(after: .distantPast) }
    return (sittings, hasMore)
  }

  /// From the first version that matches until now. Hours and days begin as in a zone that is `offset` ahead of UTC.
  package func activity(matching filter: VersionFilter, offset: Duration) throws -> Activity? {
    try store.read { history in
      guard let first = try history.firstTime(matching: filter) else { return nil }
      let end = max(first, min(filter.period.upperBound, .now))
      let span = Int((end - first).components.seconds)
      let seconds =
        Activity.steps.first { span / $0 < Activity.mostBars } ?? span / Activity.mostBars
      let step = Duration.seconds(seconds)
      // Short histories get empty bars before them, so that the chart keeps its width.
      let earliest = max(min(first, end - step * (Activity.mostBars / 3)), filter.period.lowerBound)
      let start =
        earliest - .nanoseconds((earliest + offset).nanoseconds % (seconds * 1_000_000_000))
      let counts = try sequence(first: start) { $0 + step <= end ? $0 + step : nil }.map { time in
        var bar = filter
        bar.period = (time...time + step - .nanoseconds(1)).clamped(to: filter.period)
        return try history.count(matching: bar)
      }
      return Activity(start: start, step: step, counts: counts)
    }
  }
}
