import DocwatchSystem
import Testing

@testable import DocwatchSync

struct CrossingTests {
  /// The phone's `p` is merged at second 20. Then a save lacks it: an editor's that has crossed the merge, one
  /// that has had time to read it, or an app's.
  @Test(arguments: [(20.005, false, "p a b l e"), (20.02, false, nil), (20.005, true, nil)])
  func aSaveThatCrossesAMergeDoesNotUndoIt(second: Double, isInApp: Bool, result: String?) {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    laptop.findCopy(of: laptop.version("p a b", at: 5, by: ""), madeBy: "phone", at: 11)
    laptop.step(at: laptop.version("a b l", at: 10, by: "laptop", ["laptop": 10]))
    #expect(laptop.written == "p a b l")
    let merge = laptop.version("p a b l", at: 20, by: "laptop")
    let save = laptop.version("a b l e", at: second, by: "laptop", ["laptop": 21])
    laptop.step(at: save) {
      $0.saves = [(merge.id, true), (save.id, isInApp)].map { id, isOnTop in
        .init(id, time: id.modified, isOnTop: isOnTop, isLocal: true)
      }
    }
    #expect(laptop.written == result)
  }

  /// The phone's `p` comes at second 20, and the laptop's `l` loses. Then a save crosses that, comes later, has `p`,
  /// lacks `l`, is the copy put back, or has got an earlier time from Syncthing.
  @Test(arguments: [
    (20.4, "a b l e", true), (20.6, "a b l e", false), (20.005, "p a b l e", false),
    (20.005, "a b e", false), (20.005, "a b l", false), (17, "a b l e", true),
  ])
  func aSaveThatCrossesAWinnerDoesNotUndoIt(second: Double, lines: String, hasCrossed: Bool) {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    let lost = laptop.version("a b l", at: 5, by: "laptop", ["laptop": 5])
    laptop.step(at: lost)
    // Copies of other versions come in between.
    laptop.findCopy(of: laptop.version("a t b", at: 3, by: ""), madeBy: "tablet", at: 19)
    laptop.step(at: lost) { $0.isBehind = true }
    laptop.findCopy(of: lost, madeBy: "laptop", at: 20, lostTo: "phone")
    let delivery = laptop.version("p a b", at: 19, by: "phone", ["laptop": 1, "phone": 19])
    let save = laptop.version(lines, at: second, by: "laptop", ["laptop": 21, "phone": 19])
    step(&laptop, at: save, over: delivery)
    #expect(laptop.graph.parents[save.id]?.last == (hasCrossed ? lost.id : delivery.id))
    if hasCrossed { #expect(laptop.writtenSorted == "a b e l p t") }
  }

  /// It takes the job `j` off the list, and notes `e`.
  @Test func aScriptThatAnswersADeliveryAtOnceIsLeftAlone() {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    let delivery = laptop.version("j a b", at: 19, by: "phone", ["laptop": 1, "phone": 19])
    let save = laptop.version("a b e", at: 20.005, by: "laptop", ["laptop": 21, "phone": 19])
    step(&laptop, at: save, over: delivery)
    #expect(laptop.graph.parents[save.id] == [delivery.id] && laptop.written == nil)
  }

  /// The delivery is logged that long before the save.
  @Test(arguments: [
    (-0.5, true, true), (0.4, true, true), (0.6, true, false), (0, false, false),
  ])
  func aSaveIsMarkedIfItMayHaveCrossedUnseen(delay: Double, wasWatched: Bool, isMarked: Bool) throws
  {
    var laptop = Laptop()
    laptop.plainDevices = []
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    let lost = laptop.version("a b l", at: 5, by: "laptop", ["laptop": 5])
    laptop.step(at: lost)
    laptop.findCopy(of: lost, madeBy: "laptop", at: 19, lostTo: "desktop", age: .seconds(5))
    let save = laptop.version("a b l e", at: 20, by: "laptop", ["laptop": 20, "desktop": 10])
    laptop.lastDeliveryTime = save.id.modified - .seconds(delay)
    var record = Record(path: "n.md")
    let winner = laptop.version("d a b", at: 10, by: "desktop", ["laptop": 1, "desktop": 10])
    (record.at, record.nodes, record.heard) = (winner.id, [winner], ["laptop": save.id])
    laptop.step(at: save) {
      ($0.peers, $0.records, $0.wasWatched) = (["desktop"], ["desktop": record], wasWatched)
    }
    let told = try #require(laptop.published?.nodes.first { $0.id == save.id })
    #expect(told.notes.mayHaveCrossed == (isMarked ? true : nil))
    #expect(laptop.removesACopy != isMarked)
  }

  /// The desktop's `d` loses there to the laptop's `l`, and is saved over unseen. A save without either line was made from the
  /// delivery, and has not deleted `d`.
  @Test(arguments: [
    ("a b d e", true, "a b d e l"), ("a b e", true, "a b d e"), ("a b d e", false, "a b d e"),
  ])
  func theDeliverysAuthorMergesAMarkedSave(lines: String, isMarked: Bool, result: String) {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    laptop.step(at: laptop.version("l a b", at: 10, by: "laptop", ["laptop": 10]))
    let lost = laptop.version("a b d", at: 5, by: "desktop", ["laptop": 1, "desktop": 5])
    laptop.findCopy(of: lost, madeBy: "desktop", at: 19)
    var save = laptop.version(lines, at: 20, by: "desktop", ["laptop": 10, "desktop": 20])
    var record = Record(path: "n.md")
    let disk = save
    (save.after, save.notes.mayHaveCrossed) = (lost.id, isMarked ? true : nil)
    (record.at, record.nodes, record.heard) = (save.id, [lost, save], ["laptop": save.id])
    for delay in [0, 30] {
      laptop.step(at: disk, after: .seconds(delay)) {
        ($0.peers, $0.records) = (["desktop"], ["desktop": record])
      }
    }
    #expect(laptop.writtenSorted ?? lines == result)
  }

  /// Takes a step at a delivery that has come a second after it was written, which merges nothing yet, and then one at a save over it.
  private func step(
    _ laptop: inout Laptop, at save: Version, over delivery: Version
  ) {
    let arrival = delivery.id.modified + .seconds(1)
    let delivered = FileObservation.Save(delivery.id, time: arrival, isOnTop: false, isLocal: false)
    laptop.step(at: delivery) { ($0.saves, $0.isBehind) = ([delivered], true) }
    let time = max(save.id.modified, arrival + .milliseconds(1))
    laptop.step(at: save) {
      $0.saves = [delivered, .init(save.id, time: time, isOnTop: false, isLocal: true)]
    }
  }
}
