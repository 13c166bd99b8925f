import TestSupport
import Testing

struct RandomScheduleTests {
  @Test func theGuaranteesHoldInRandomSchedulesOfText() throws {
    try runWorlds(of: TextLines.self, count: rounds(3000))
  }

  @Test func theGuaranteesHoldInRandomSchedulesOfJSON() throws {
    try runWorlds(of: JSONLines.self, count: rounds(800))
  }

  /// Reports the shortest trace for each rule that was broken.
  private func runWorlds<Format: LineFormat>(
    of format: Format.Type, count: Int, test: String = #function
  ) throws {
    var random = SeededRandom(test: test)
    let tally = Tally(expecting: Occurrence.all(inText: Format.isText))
    var failures: [String: [String]] = [:]
    for _ in 0..<count where failures.values.reduce(0, { $0 + $1.count }) < 100 {
      let seed = random.next()
      let world = World<Format>(seed: seed, tally: tally, keepsTrace: false)
      world.run()
      if world.violations.isEmpty { continue }
      let again = World<Format>(seed: seed, tally: tally, keepsTrace: true)
      again.run()
      for (rule, lines) in world.violations {
        let trace = ["\(lines), in the world \(seed)"] + (again.trace ?? [])
        failures[rule, default: []].append(trace.joined(separator: "\n"))
      }
    }
    for (rule, traces) in failures {
      let shortest = traces.min { $0.utf8.count < $1.utf8.count } ?? ""
      Issue.record("\(rule), in \(traces.count) worlds. The shortest: \(shortest)")
    }
    try tally.requireEveryKind(test: test)
  }
}
