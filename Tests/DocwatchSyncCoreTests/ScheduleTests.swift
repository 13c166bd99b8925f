import SyncModel
import TestSupport
import Testing

struct ScheduleTests {
  /// `Scripts/soak schedules` runs many more, and `SyncSimulator SEED` shows all that happens in one.
  @Test func noEditIsLostOrDoubledAndAllSettle() throws {
    var random = SeededRandom()
    let others: [World.Occurrence] = [
      .plainDevice, .hub, .skewedClock, .pause, .kill, .killDuringEffects, .merge, .inferredMerge,
      .overlap, .newTime, .backdating,
    ]
    let tally = Tally(
      expecting: others + SyncthingModel.Quirk.allCases.map { .quirk($0) }
        + People.Edit.allCases.map { .edit($0) })
    for _ in 0..<rounds(300) {
      let seed = random.next() % 1_000_000_000
      let schedule = Schedule(seed: seed)
      #expect(schedule.faults == [], "seed \(seed)")
      for occurrence in schedule.world.occurrences { tally.count(occurrence) }
    }
    try tally.requireEveryKind()
  }
}
