import Foundation
import Testing

@testable import DocwatchSync

struct TrimmingTests {
  /// Two devices have both merged three versions, long after those had lost.
  @Test func trimmingWhileBusyKeepsTheBasesOfSeveralBases() {
    var line = [version(1, by: "A")]
    for time in 2...400 { line.append(version(time, by: "A", after: line[time - 2])) }
    let late = [200, 220, 240].map { version(1000 + $0, by: "B", after: line[$0]) }
    var (own, other) = (
      version(2000, by: "A", after: line[399]), version(2001, by: "B", after: line[399])
    )
    (own.includes, other.includes) = (late.map(\.id), late.map(\.id))
    var state = FileState(line[0], seenAt: .distantPast)
    state.add(all: line.dropFirst() + late + [own, other])
    state.current = own.id
    state.trimWhileMerging([other.id], in: Graph(state.nodes), levels: 2)

    let graph = Graph(state.nodes)
    #expect(graph.nodes[line[190].id] == nil)
    #expect(graph.bases(of: [own.id], [other.id]) == [line[399].id] + late.map(\.id))
    for (version, start) in zip(late, [200, 220, 240]) {
      #expect(graph.bases(of: [version.id], [line[399].id]) == [line[start].id])
      #expect(graph.between([version.id], [line[399].id]).isDisjoint(with: graph.gaps))
    }
  }

  @Test func aLongRunIsTrimmedAndStillHasWhatAnotherDeviceBuiltOn() {
    var last = version(1, by: "A", ["A": 1])
    var state = FileState(last, seenAt: .distantPast)
    for time in 2...300 {
      last = version(time, by: "A", ["A": UInt64(time)], after: last)
      state.hold(last)
      state.current = last.id
      if state.nodes.count > 96 { state.trimWhileIdle(Graph(state.nodes)) }
    }
    #expect(state.nodes.count <= 96 && state[version(1, by: "A").id] != nil)
    let observed = version(50, by: "A", ["A": 50])
    let edit = version(600, by: "B", after: observed)
    let graph = Graph(state.nodes + [observed, edit])
    #expect(graph.bases(of: [last.id], [edit.id]) == [observed.id])
  }

  /// Syncthing has scanned some of the saves, and its counter has run ahead of the clock. So all of them count as lost at a conflict.
  @Test(arguments: [2, 3, 5, 400])
  func aLongRunThatHasLostStillDescendsFromWhatAllHad(scannedEvery: Int) {
    let agreed = version(1, by: "A", ["A": 1])
    var state = FileState(agreed, seenAt: .distantPast)
    for time in 2...400 {
      let vector = time % scannedEvery < 2 ? ["A": UInt64(time)] : nil
      let next = version(time, by: "A", vector, after: state.currentVersion)
      state.hold(next)
      state.current = next.id
      state.trimWhileIdle(Graph(state.nodes))
    }
    #expect(state.nodes.count <= 96)
    for node in state.nodes.dropFirst() { state[node.id]?.notes.hasLost = true }
    let winner = version(600, by: "B", ["A": 1, "B": 600], after: agreed)
    #expect(
      Graph(state.nodes + [agreed, winner]).bases(of: [state.current], [winner.id]) == [agreed.id])
  }

  /// Syncthing can bring the phone's version back. If it seemed new, all that has followed it would count as deleted.
  @Test func anotherDevicesLastVersionIsStillAnAncestorAfterTrimming() {
    let phones = version(1, by: "P", ["P": 1])
    var state = FileState(phones, seenAt: .distantPast)
    for time in 2...300 {
      let next = version(time, by: time % 2 == 0 ? "A" : "B", after: state.currentVersion)
      state.hold(next)
      state.current = next.id
      state.trimWhileIdle(Graph(state.nodes))
    }
    #expect(state.nodes.count <= 96)
    #expect(Graph(state.nodes).bases(of: [state.current], [phones.id]) == [phones.id])
  }

  /// Both have changed one line, in the version that stays in its copy. Then the two take turns, 300 times.
  @Test(arguments: [true, false])
  func aConflictStaysOpenHoweverLongItIsLeft(isPeerMerging: Bool) {
    var laptop = Laptop()
    let base = laptop.version("a", at: 1, by: "work")
    var (lost, merge) = (
      laptop.version("b", at: 2, by: "work"), laptop.version("c", at: 3, by: "work")
    )
    (lost.after, lost.isExact, merge.after, merge.isExact) = (base.id, true, base.id, true)
    (merge.notes.keeps, merge.notes.partly, merge.notes.isMerge) = ([lost.id], [lost.id], true)
    var told = Record(path: "n.md")
    (told.nodes, told.isIdle, laptop.lastRecord) = ([base, lost, merge], !isPeerMerging, .zero)
    laptop.findCopy(of: lost, madeBy: "work", at: 5, age: .seconds(600))
    var last = merge
    for second in 4...303 {
      told.at = last.id
      laptop.step(at: last) { ($0.peers, $0.records) = (["work"], ["work": told]) }
      #expect(laptop.written == nil && !laptop.removesACopy)
      var next = laptop.version(
        "c \(second)", at: Double(second), by: ["work", "tablet"][second % 2])
      (next.after, next.isExact) = (last.id, true)
      (told.nodes, last) = ([next], next)
    }
    #expect(laptop.graph.nodes.count < 200 && laptop.graph.kept(beside: merge.id) == [lost.id])
  }

  @Test func aRecordStaysWithinWhatTheOthersRead() {
    var record = Record(path: "n.md")
    let versions = (1...3000).map { version($0, by: "A") }
    record.at = versions[5].id
    record.tell(of: versions, agreed: versions[0].id)
    let told = [versions[0], versions[5]] + versions.suffix(Record.versionLimit - 2)
    #expect(record.nodes.map(\.id) == told.map(\.id))
    #expect(record.nodes.filter(\.isAgreed).map(\.id) == [versions[0].id])

    var huge = version(4000, by: "B")
    huge.includes = versions.map(\.id)
    record.tell(of: versions + [huge], agreed: versions[0].id)
    #expect(record.nodes.map(\.id) == told.map(\.id))
  }

  /// A copy is made only once there is nothing left to merge.
  @Test(arguments: [true, false])
  func aVersionIsRememberedUntilItHasACopyOrIsSettled(isSettled: Bool) {
    let base = version(1, by: "A")
    let lost = version(2, by: "B", after: base)
    var line = [version(3, by: "A", after: base)]
    (line[0].notes.keeps, line[0].notes.partly) = ([lost.id], [lost.id])
    for time in 4...400 { line.append(version(time, by: "A", after: line[time - 4])) }
    line[1].notes.settles = isSettled ? [lost.id] : []
    let waiting = version(500, by: "B", after: line[390])
    var state = FileState(base, seenAt: .distantPast)
    state.add(all: [lost] + line + [waiting])
    (state.current, state.uncopied) = (line[397].id, [lost.id])
    state.trimWhileMerging([waiting.id], in: Graph(state.nodes), levels: 3)

    #expect(state.nodes.count < 100)
    #expect(state.uncopied == (isSettled ? [] : [lost.id]))
    #expect((state[lost.id] == nil) == isSettled)
  }
}
