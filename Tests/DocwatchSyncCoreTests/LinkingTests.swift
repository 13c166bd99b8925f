import DocwatchSystem
import Testing

@testable import DocwatchSync

/// Versions that no vector places.
struct LinkingTests {
  /// The phone's version lacks `t`. It has deleted that, or the author of `t` has lost it and used the counter again.
  @Test(arguments: [
    ("tablet", true, false, "a t b p"), ("tablet", true, true, nil),
    ("laptop", false, false, "a t b p"), ("laptop", true, false, nil), ("phone", true, false, nil),
  ])
  func withoutCopiesACounterCountsOnlyIfADaemonHasWatchedIt(
    author: Device, wasWatched: Bool, makesCopies: Bool, result: String?
  ) {
    var laptop = Laptop()
    laptop.plainDevices = ["phone", "tablet"]
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    var vector: Vector = ["laptop": 1]
    vector[author] = 5
    laptop.step(at: laptop.version("a t b", at: 5, by: author, vector))
    vector["phone"] = 9
    laptop.step(at: laptop.version("a b p", at: 9, by: "phone", vector)) {
      ($0.wasWatched, $0.makesCopies) = (wasWatched, makesCopies)
    }
    #expect(laptop.written == result)
  }

  /// The daemon sees the first save. Then it is down, and a correction loses to the phone's `p`, which may have had the first save.
  @Test(
    arguments: [
      ("a c", "a b c"), ("a c", "a b c x"), ("a b c x", "a b c"), ("a x c", "a y c"),
    ], [false, true])
  func aCorrectionThatTheDaemonHasMissedStands(saves: (String, String), wasSent: Bool) {
    var laptop = Laptop()
    laptop.step(at: laptop.version("z a b c", at: 1, by: "laptop", ["laptop": 1]))
    laptop.step(at: laptop.version("z " + saves.0, at: 5, by: "laptop", ["laptop": 5]))
    laptop.findCopy(
      of: laptop.version("z " + saves.1, at: 10, by: ""), madeBy: "laptop", at: 30, lostTo: "phone")
    let lines = "p z " + (wasSent ? saves.0 : "a b c")
    laptop.step(
      at: laptop.version(lines, at: 20, by: "phone", ["laptop": wasSent ? 5 : 1, "phone": 20])
    ) { ($0.wasWatched, $0.copiesMadeUnseen) = (false, 1) }
    #expect(laptop.written ?? lines == "p z " + saves.1 && !laptop.keepsACopy)
  }

  /// While the daemon was down, `b` was put back. Then the phone's edit came, and Syncthing 2 made no copy.
  @Test(arguments: [(true, nil), (false, "p a c")])
  func aSaveThatHasGoneWithoutACopyWasTakenBack(isLogWhole: Bool, result: String?) {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b c", at: 1, by: "laptop", ["laptop": 1]))
    laptop.step(at: laptop.version("a c", at: 5, by: "laptop", ["laptop": 5]))
    laptop.step(at: laptop.version("p a b c", at: 20, by: "phone", ["laptop": 1, "phone": 20])) {
      ($0.wasWatched, $0.isLogWhole) = (false, isLogWhole)
    }
    #expect(laptop.written == result)
  }

  /// The laptop adds `x` and then `y`, and that loses. The phone's save has its counter, and lacks `x`. If it has lost on the phone, `y` was pasted.
  @Test(arguments: [
    ("hub", "a b y p", nil), ("phone", "a b y p", "a b p x y"), ("hub", "p a b", "a b p x y"),
  ])
  func aSaveWithTheCounterAndTheTextOfALostVersionDescendsFromIt(
    lostOn: Device, phones: String, result: String?
  ) {
    var laptop = Laptop()
    laptop.plainDevices = ["hub"]
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    laptop.step(at: laptop.version("x a b", at: 5, by: "laptop", ["laptop": 5]))
    let lost = laptop.version("x a b y", at: 9, by: "laptop", ["laptop": 9])
    laptop.step(at: lost)
    laptop.findCopy(of: lost, madeBy: lostOn, at: 15, lostTo: "tablet")
    laptop.step(at: laptop.version(phones, at: 30, by: "phone", ["laptop": 9, "phone": 30]))
    #expect(laptop.writtenSorted == result)
  }

  /// The first save has lost too, and Syncthing has dropped that copy.
  @Test func aSaveThatMayHaveLostIsMergedByItself() {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    laptop.step(at: laptop.version("a l b", at: 5, by: "laptop", ["laptop": 5]))
    laptop.findCopy(of: laptop.version("a b x", at: 10, by: ""), madeBy: "laptop", at: 30)
    laptop.step(at: laptop.version("p a b", at: 20, by: "phone", ["laptop": 1, "phone": 20])) {
      ($0.wasWatched, $0.copiesMadeUnseen) = (false, 2)
    }
    #expect(laptop.written == "p a l b x")
  }

  /// History misses the phone's `p`. A first save that has it was made on top of it; one that lacks it was replaced by it.
  @Test(arguments: [("p a b x", nil), ("a b x", "p a b x")])
  func twoSavesOnAMissedDeliveryFollowEachOther(first: String, result: String?) {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    let between = laptop.version(first, at: 10, by: "")
    let last = laptop.version("p a b", at: 10.03, by: "laptop", ["laptop": 10, "phone": 9])
    laptop.step(at: last) {
      $0.saves = [between, last].map {
        .init($0.id, time: $0.id.modified, isOnTop: false, isLocal: true)
      }
    }
    #expect(laptop.written == result && !laptop.keepsACopy)
  }
}
