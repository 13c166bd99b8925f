import DocwatchMerge
import DocwatchSystem

/// After a day only the last version of each hour stays, and after a week that of each day. But a paragraph
/// that was written at 10:05 and deleted at 10:35 is in none of those, so a version that has it is spared.
extension HistoryTransaction {
  private struct Pass {
    /// How old a period must be, and how long it is.
    let age: Duration
    let period: Duration
    /// How long text must have stood to be spared.
    let lifetime: Duration
  }

  /// A pair of words that the version before the run does not have as often.
  private struct Surplus {
    var count: Int = 0
    var since: Timestamp = .distantPast
  }

  private static let hour: Duration = .seconds(3600)
  /// What the first pass leaves has been judged worth keeping, and how long its text stood can no longer be
  /// seen. So the second spares all text.
  private static let passes: [Pass] = [
    Pass(age: HistoryStore.unthinnedAge, period: hour, lifetime: .seconds(300)),
    Pass(age: .seconds(7 * 86400), period: .seconds(86400), lifetime: .zero),
  ]

  func thin(at now: Timestamp) throws {
    for pass in Self.passes {
      // Only whole hours, or text that spans two tidyings would look short-lived to both.
      let firstKeptHour = (now - pass.age).period(of: Self.hour)
      let due = try replacedVersions {
        $0.isPlain && $0.from.period(of: pass.period) == $0.until.period(of: pass.period)
          && $0.until.period(of: Self.hour) < firstKeptHour
      }
      var start = 0
      for end in due.indices.map({ $0 + 1 })
      where end == due.count || due[end].path != due[start].path
        || due[end].from != due[end - 1].until
      {
        let run = Array(due[start..<end])
        let spared = try versionsWithTextOfTheirOwn(in: run, lasting: pass.lifetime)
        for id in spared { try database.run("UPDATE versions SET is_spared = 1 WHERE id = ?", id) }
        try drop(run.filter { !spared.contains($0.id) })
        start = end
      }
    }
  }

  /// Enough versions of an unbroken run to hold all text that stood so long, and that the versions before and
  /// after the run lack. Of a file that is not text, none.
  private func versionsWithTextOfTheirOwn(in run: [Replaced], lasting lifetime: Duration) throws
    -> Set<Int>
  {
    guard let first = run.first, let last = run.last else { return [] }
    let standing =
      "SELECT content FROM versions WHERE path = ? AND time <= ? ORDER BY time DESC LIMIT 1"
    var reader = TextReader(self)
    func text(_ content: Int?) throws -> [UInt8]? {
      if case .text(let text)? = try content.map({ try reader.read($0) }) { text } else { nil }
    }

    var previous = try text(database.int(standing, first.path, first.from - Self.tick)) ?? []
    var surplus: [UInt64: Surplus] = [:]
    // For each version of the run, the pairs that the next one has lost, and when each had come.
    var losses: [[(pair: UInt64, since: Timestamp)]] = []
    let steps =
      run.map { ($0.from, $0.content) } + [
        (last.until, try database.int(standing, last.path, last.until))
      ]
    for (index, (time, content)) in steps.enumerated() {
      let current = try text(content) ?? []
      var lost: [(pair: UInt64, since: Timestamp)] = []
      for (pair, change) in Self.pairBalance(from: previous, to: current) where change != 0 {
        var entry = surplus[pair] ?? Surplus()
        let wasThere = entry.count > 0
        entry.count += change
        if !wasThere { entry.since = time }
        if wasThere, entry.count <= 0, time - entry.since >= lifetime {
          lost.append((pair, entry.since))
        }
        surplus[pair] = entry.count == 0 ? nil : entry
      }
      if index > 0 { losses.append(lost) }
      previous = current
    }

    // A paragraph that is deleted word by word is whole in the first version that loses some of it.
    var (spared, lastSpared) = (Set<Int>(), Timestamp.distantPast)
    for (version, lost) in zip(run, losses)
    where lost.contains(where: { $0.since > lastSpared && surplus[$0.pair]?.count ?? 0 <= 0 }) {
      spared.insert(version.id)
      lastSpared = version.from
    }
    return spared
  }

  private static func pairBalance(from old: [UInt8], to new: [UInt8]) -> [UInt64: Int] {
    let stretch = old.changedStretch(to: new)
    var balance: [UInt64: Int] = [:]
    old.forEachWordPair(in: stretch.old) { balance[$0, default: 0] -= 1 }
    new.forEachWordPair(in: stretch.new) { balance[$0, default: 0] += 1 }
    return balance
  }
}

extension Timestamp {
  /// Which hour or day since 1970 this falls in.
  fileprivate func period(of length: Duration) -> Int {
    nanoseconds / 1_000_000_000 / Int(length.components.seconds)
  }
}
