import DocwatchFormats
import DocwatchSystem
import Testing

@testable import DocwatchSync

struct PlacingTests {
  @Test func aSaveThatWasFirstSeenAsACopyGetsItsParent() {
    let (base, saved) = (version(1, by: "A", ["A": 1]), version(2, by: "A"))
    let winner = version(3, by: "B", ["A": 1, "B": 3])
    var state = FileState(base, seenAt: base.id.modified)
    state.hold(saved)
    var seen = FileObservation(path: "n.md", device: "A", now: winner.id.modified, disk: winner)
    seen.saves = [
      .init(saved.id, time: saved.id.modified, isOnTop: true, isLocal: true),
      .init(winner.id, time: winner.id.modified, isOnTop: false, isLocal: false),
    ]
    let archive = archive(of: [], as: FileSyntax(.text))
    for case .store(let stored) in Step.effects(from: state, on: seen, archive) { state = stored }
    #expect(Graph(state.nodes).parents[saved.id] == [base.id])
  }

  /// The two have one size and one time, so Syncthing would never send the save.
  @Test(arguments: [true, false])
  func aSaveThatIsTakenForAnotherDevicesVersionGetsANewTime(isSavedHere: Bool) {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    let found = laptop.version("a l", at: 5, by: "phone", ["laptop": 1, "phone": 5])
    laptop.step(at: found) {
      $0.saves = [.init(found.id, time: found.id.modified, isOnTop: isSavedHere, isLocal: true)]
    }
    #expect(laptop.effects.contains(.touch) == isSavedHere)
  }

  /// While the daemon was down, the phone has added `t` again, and the laptop has edited that. Or else the
  /// deletion has lost, and Syncthing has dropped its copy for the tablet's.
  @Test(arguments: [
    (["phone"], false, true), (["phone", "tablet"], true, true),
    (["phone", "tablet"], false, false),
  ])
  func aSaveThatCannotHaveLostIsNotMergedAgain(devices: [Device], isLogWhole: Bool, stands: Bool) {
    var laptop = Laptop()
    laptop.plainDevices = devices
    laptop.step(at: laptop.version("a t b", at: 1, by: "laptop", ["laptop": 1]))
    laptop.step(at: laptop.version("a b", at: 5, by: "laptop", ["laptop": 5]))
    laptop.step(at: laptop.version("a t b l", at: 20, by: "laptop", ["laptop": 20, "phone": 10])) {
      ($0.wasWatched, $0.isLogWhole) = (false, isLogWhole)
    }
    #expect(laptop.written == (stands ? nil : "a b l"))
  }

  /// While the daemon was down, the phone's `p` has won against the laptop's `l`, and the laptop has added `s`.
  @Test func aSaveCanHaveLostUnseenIfSyncthingMakesNoCopies() {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    laptop.step(at: laptop.version("a l b", at: 5, by: "laptop", ["laptop": 5]))
    laptop.step(at: laptop.version("p a b s", at: 20, by: "laptop", ["laptop": 20, "phone": 10])) {
      ($0.wasWatched, $0.isLogWhole, $0.makesCopies) = (false, true, false)
    }
    #expect(laptop.written == "p a l b s")
  }

  /// The desktop's record comes before its version. Before the next step, two saves here add `x` and reword it.
  @Test func savesOnAKnownDeliveryFollowEachOther() {
    var laptop = Laptop()
    let first = laptop.version("a b", at: 1, by: "laptop", ["laptop": 1])
    laptop.step(at: first)
    var record = Record(path: "n.md")
    let delivered = laptop.version("d a b", at: 5, by: "desktop", ["laptop": 1, "desktop": 5])
    record.nodes = [first, delivered]
    laptop.step(at: first) { ($0.peers, $0.records) = (["desktop"], ["desktop": record]) }
    let between = laptop.version("d a b x", at: 10, by: "")
    let last = laptop.version("d a b y", at: 11, by: "laptop", ["laptop": 11, "desktop": 5])
    laptop.step(at: last) {
      $0.saves = [delivered, between, last].map {
        .init($0.id, time: $0.id.modified, isOnTop: false, isLocal: $0 != delivered)
      }
    }
    #expect(laptop.written == nil && !laptop.keepsACopy)
    #expect(laptop.graph.parents[last.id] == [between.id])
  }

  /// The laptop has added `x` and deleted it, and that loses. The desktop can be merging a version with `x`, so the
  /// deletion has to be in a version of its own.
  @Test(arguments: [false, true])
  func aDeletionThatChangesNothingHereIsWrittenAllTheSame(isInAMerge: Bool) {
    var laptop = Laptop()
    for (second, lines) in [(1, "a b"), (2, "a b x"), (3, "a b")] {
      laptop.step(
        at: laptop.version(lines, at: Double(second), by: "laptop", ["laptop": UInt64(second)]))
    }
    if isInAMerge {
      let other = laptop.version("w a b", at: 4, by: "work", ["laptop": 1, "work": 4])
      var merge = laptop.version("w a b", at: 5, by: "laptop", ["laptop": 5])
      var record = Record(path: "n.md")
      (merge.includes, merge.notes.isMerge) = ([other.id], true)
      record.nodes = [other, merge]
      laptop.step(at: merge) { ($0.peers, $0.records) = (["work"], ["work": record]) }
    }
    let winner = laptop.version("v w a b", at: 9, by: "work", ["laptop": 1, "work": 9])
    laptop.step(at: winner) {
      ($0.peers, $0.records) = (["desktop"], ["desktop": Record(path: "n.md")])
    }
    #expect(laptop.effects.contains { if case .touch = $0 { true } else { false } })
    #expect(laptop.graph.nodes[winner.id]?.includes == [])
  }

  /// The phone has added `p`, and then `cp -p` takes that back there. The laptop puts `c` in the place of `b`.
  @Test(arguments: [("phone", "a z c"), ("hub", "a p z c")])
  func aPhonesBackupThatLosesIsNoNewFile(maker: Device, result: String) {
    var laptop = Laptop()
    let backup = laptop.version("a z b", at: 1, by: "laptop", ["laptop": 1])
    laptop.step(at: backup)
    laptop.step(at: laptop.version("a p z b", at: 10, by: "phone", ["laptop": 1, "phone": 10]))
    laptop.findCopy(of: backup, madeBy: maker, at: 40)
    laptop.step(at: laptop.version("a p z c", at: 30, by: "laptop", ["laptop": 30, "phone": 10]))
    #expect(laptop.written ?? "a p z c" == result)
  }

  /// The laptop has put `x` in the place of `b`. Then `cp -p` takes that back, just before the phone's edit wins.
  @Test(arguments: [true, false])
  func aBackupThatIsPutBackAndLosesAtOnceIsAnEdit(wasWatched: Bool) {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a c", at: 1, by: "laptop", ["laptop": 1]))
    let backup = laptop.version("a b c", at: 3, by: "laptop", ["laptop": 3])
    laptop.step(at: backup)
    laptop.step(at: laptop.version("a x c", at: 10, by: "laptop", ["laptop": 10]))
    let winner = laptop.version("a c p", at: 5, by: "phone", ["laptop": 1, "phone": 5])
    laptop.findCopy(of: backup, madeBy: "laptop", at: 20, lostTo: "phone")
    laptop.step(at: winner) { seen in
      seen.wasWatched = wasWatched
      seen.saves = (wasWatched ? [backup, winner] : [winner]).enumerated().map { index, version in
        .init(version.id, time: seen.now + .seconds(index + 1), isOnTop: false, isLocal: false)
      }
    }
    #expect(laptop.written == "a b c p")
  }

  /// The laptop has only changed the mode, and has lost to the phone's `p`. The copy could not be read at first.
  @Test func aCopyThatShowsLateIsNoBackupOverTheWinner() {
    var laptop = Laptop()
    let ancestor = laptop.version("a b", at: 1, by: "laptop", ["laptop": 1])
    laptop.step(at: ancestor)
    let winner = laptop.version("a b p", at: 10, by: "phone", ["laptop": 1, "phone": 10])
    laptop.step(at: winner)
    laptop.findCopy(of: ancestor, madeBy: "laptop", at: 11, lostTo: "phone")
    laptop.step(at: winner)
    #expect(laptop.written == nil)
  }

  /// The phone has deleted `b`. After a loss within seconds, its vector can also stem from a second save with that counter.
  @Test(arguments: [(60, "a p"), (2, "a b p")])
  func aSaveThatLosesOnlyItsModeStaysTheWinnersParent(delay: UInt64, result: String) {
    var laptop = Laptop()
    let counter = Laptop.counter(at: 10)
    laptop.step(at: laptop.version("a", at: 1, by: "laptop", ["laptop": 1]))
    let save = laptop.version("a b", at: 10, by: "laptop", ["laptop": counter])
    laptop.step(at: save)
    laptop.findCopy(of: save, madeBy: "laptop", at: counter + delay, lostTo: "phone")
    laptop.step(at: laptop.version("a p", at: 11, by: "phone", ["laptop": counter, "phone": 11]))
    #expect(laptop.written ?? "a p" == result)
  }

  /// The laptop adds `x`, and `cp -p` takes that back. The daemon gives the file a new time, and it loses within the second.
  @Test func aBackupThatHasGotANewTimeDescendsFromWhatItReplaced() {
    var laptop = Laptop()
    let backup = laptop.version("a b", at: 1, by: "laptop", ["laptop": 1])
    laptop.step(at: backup)
    let second = Laptop.counter(at: 10)
    laptop.step(at: laptop.version("a b x", at: 10, by: "laptop", ["laptop": second]))
    let touched = laptop.version("a b", at: 10.2, by: "laptop", ["laptop": second + 2])
    laptop.step(at: touched) {
      $0.saves = [.init(backup.id, time: $0.now + .seconds(1), isOnTop: false, isLocal: false)]
    }
    laptop.findCopy(of: touched, madeBy: "laptop", at: second, lostTo: "phone")
    laptop.step(at: laptop.version("p a b", at: 10.5, by: "phone", ["laptop": 1, "phone": 11]))
    #expect(laptop.written == nil && laptop.graph.gaps.count == 1)
  }

  /// The laptop's `x` loses, the phone's version wins again, and the laptop adds `y` to that. History has missed both deliveries.
  @Test func aSaveIsNotMadeOnAVersionThatHasBeenMovedToACopyHere() {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b", at: 1, by: "phone", ["phone": 1]))
    let lost = laptop.version("x a b", at: 10, by: "laptop", ["laptop": 10, "phone": 1])
    laptop.step(at: lost)
    laptop.findCopy(of: lost, madeBy: "laptop", at: 10, lostTo: "tablet")
    laptop.step(at: laptop.version("a b y", at: 20, by: "laptop", ["laptop": 20, "phone": 1]))
    #expect(laptop.written == "x a b y")
  }
}
