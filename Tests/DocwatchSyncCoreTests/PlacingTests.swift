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
}
