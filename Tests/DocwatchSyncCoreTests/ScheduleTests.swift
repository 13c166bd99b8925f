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

  /// In each of these something rare happens, such as an earlier version that wins again after a loss.
  @Test(
    arguments: [
      1107, 16236, 16971, 18028, 28116, 43415, 44684, 64836, 65628, 67790, 85210, 103454, 148723,
      168424, 169751, 177128, 186894, 308789, 319290, 347421, 400929, 413153, 417224, 423330,
      454951, 456141, 499395, 509440, 527612, 553941, 570806, 596545, 615613, 618544, 622361,
      655785, 678592, 795078, 798280, 804515, 813309, 854565, 878168, 896481, 911020, 963361,
      975830,
    ] as [UInt64])
  func rareSchedulesEndWell(seed: UInt64) {
    #expect(Schedule(seed: seed).faults == [])
  }
}
