import DocwatchFormats
import DocwatchSystem
import Foundation
import Testing

@testable import DocwatchSync

/// The laptop has had a version with tea, and then the desktop's next one. It goes offline before any record comes.
struct UntoldMergeTests {
  @Test(arguments: [true, false])
  func aDeletedLineComesBackOnlyIfItWasNeverMerged(wasMerged: Bool) {
    let texts = [
      "milk\n\neggs\n", "tea\nmilk\n\neggs\n", (wasMerged ? "tea\n" : "") + "milk\n\neggs\njam\n",
      "milk\n\neggs\njam\nrice\n",
    ]
    let ids = texts.enumerated().map { id($1, at: $0 + 1) }
    var lost = Version(id: ids[1], author: "work", vector: ["desktop": 1, "work": 2])
    lost.notes.hasLost = true
    var own = Version(id: ids[3], author: "laptop", vector: ["desktop": 3, "laptop": 4])
    (own.after, own.isExact) = (ids[2], true)
    var state = FileState(
      Version(id: ids[0], author: "desktop", vector: ["desktop": 1]), seenAt: .distantPast)
    for node in [lost, Version(id: ids[2], author: "desktop", vector: ["desktop": 3]), own] {
      state.hold(node)
    }
    state.current = own.id
    state.waits = [.init(version: lost.id, since: own.id.modified)]

    var seen = FileObservation(
      path: "n.md", device: "laptop", now: own.id.modified + .seconds(60), disk: own)
    seen.peers = ["desktop", "work"]
    let contents = texts.map { Data($0.utf8) }
    let archive = archive(of: contents, as: FileSyntax(.markdown))
    var result = contents[3]
    for effect in Step.effects(from: state, on: seen, archive) {
      if case .write(_, let content?, _, _) = effect { result = content }
      if case .store(let stored) = effect { state = stored }
    }
    #expect(String(decoding: result, as: UTF8.self) == (wasMerged ? "" : "tea\n") + texts[3])
    #expect(state.waits.isEmpty == wasMerged)
  }

  /// A copy has come, and the desktop's record is from before that.
  @Test(arguments: [("desktop", 30, false), ("desktop", 121, true), ("phone", 30, true)])
  func aCopyThatADaemonWillTellOfIsWaitedForLonger(maker: Device, seconds: Int, isMerged: Bool) {
    var laptop = Laptop()
    let first = laptop.version("a b", at: 1, by: "laptop", ["laptop": 1])
    laptop.step(at: first)
    var record = Record(path: "n.md")
    (record.at, record.isIdle) = (first.id, true)
    let own = laptop.version("a b l", at: 10, by: "laptop", ["laptop": 10])
    laptop.findCopy(of: laptop.version("d a b", at: 5, by: ""), madeBy: maker, at: 11)
    for delay in [0, seconds] {
      laptop.step(at: own, after: .seconds(delay)) {
        ($0.peers, $0.records) = (["desktop"], ["desktop": record])
      }
    }
    #expect(laptop.written == (isMerged ? "d a b l" : nil))
  }

  /// The wait for the others has run out while the laptop was offline, and the desktop's version has just come.
  @Test(arguments: [(1, false), (9, true)])
  func aDeviceThatIsBackInTouchIsGivenTimeToTell(seconds: Int, isMerged: Bool) {
    let texts = ["milk\n\neggs\n", "tea\nmilk\n\neggs\n", "milk\n\neggs\njam\n"]
    let ids = texts.enumerated().map { id($1, at: $0 + 1) }
    var lost = Version(id: ids[1], author: "work", vector: ["desktop": 1, "work": 2])
    lost.notes.hasLost = true
    let delivered = Version(id: ids[2], author: "desktop", vector: ["desktop": 3, "work": 3])
    let arrival = ids[2].modified + .seconds(60)
    var state = FileState(
      Version(id: ids[0], author: "desktop", vector: ["desktop": 1]), seenAt: arrival)
    for node in [lost, delivered] { state.hold(node) }
    state.current = delivered.id
    state.waits = [.init(version: lost.id, since: lost.id.modified)]

    var seen = FileObservation(
      path: "n.md", device: "laptop", now: arrival + .seconds(seconds), disk: delivered)
    seen.peers = ["desktop", "work"]
    let effects = Step.effects(
      from: state, on: seen, archive(of: texts.map { Data($0.utf8) }, as: FileSyntax(.markdown)))
    #expect(effects.contains { if case .write = $0 { true } else { false } } == isMerged)
  }
}
