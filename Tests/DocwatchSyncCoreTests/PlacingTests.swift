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
