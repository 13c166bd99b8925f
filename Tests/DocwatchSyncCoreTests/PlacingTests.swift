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

  /// The phone's `p` is merged at second 20. Then a save lacks it: an editor's that has crossed the merge, a person's
  /// who has had time to look, or an app's.
  @Test(arguments: [(20.01, false, "p a b l e"), (21, false, nil), (20.01, true, nil)])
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
}
