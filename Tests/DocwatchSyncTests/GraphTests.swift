import DocwatchHistory
import DocwatchSystem
import Foundation
import Testing

import struct DocwatchFormats.FileSyntax

@testable import DocwatchSyncthing

/// The orders of events that real devices bring about only now and then.
struct GraphTests {
  private typealias Node = DocwatchSyncthing.Node

  private func id(_ content: String, at time: Int) -> Node.ID {
    Node.ID(hash: ContentHash(of: Data(content.utf8)), modified: Timestamp(nanoseconds: time))
  }

  private func node(
    _ time: Int, by author: Device, _ vector: Vector? = nil, after: Node? = nil,
    isExact: Bool = false
  ) -> Node {
    Node(
      id: id("\(time)", at: time), author: author, vector: vector, after: after?.id,
      isExact: isExact)
  }

  @Test func vectorsPlaceWhatNoAuthorHasRecorded() {
    let first = node(1, by: "A", ["A": 1])
    let (second, third) = (node(2, by: "A", ["A": 2]), node(3, by: "A", ["A": 3]))
    let other = node(4, by: "B", ["A": 2, "B": 1])
    let graph = Graph([other, third, first, second])
    #expect(graph.bases(of: [third.id], [other.id]) == [second.id])
    #expect(graph.isUnsettled(other.id))
    #expect(Graph([other, third, first]).bases(of: [third.id], [other.id]) == nil)
  }

  @Test func aCounterThatWasUsedTwiceTakesTheAuthorsWord() {
    let base = node(1, by: "B", ["B": 1])
    let lost = node(2, by: "A", ["A": 5, "B": 1], after: base, isExact: true)
    let winner = node(3, by: "B", ["B": 2], after: base, isExact: true)
    let again = node(4, by: "A", ["A": 5, "B": 2], after: winner, isExact: true)
    let known = [base, lost, winner, again]
    let (observed, stated) = (
      node(5, by: "B", ["A": 5, "B": 3]), node(5, by: "B", ["A": 5, "B": 3], after: again)
    )
    #expect(Graph(known + [observed]).bases(of: [lost.id], [observed.id]) == nil)
    #expect(
      Graph(known + [observed, stated]).bases(of: [lost.id], [observed.id]) == [base.id])
  }

  @Test func aVectorAloneDoesNotShowThatAnEditIsIncluded() {
    let texts = ["a\n", "a\nmine\n", "A\n", "A\nmine\n"]
    let ids = texts.enumerated().map { id($1, at: $0) }
    let merge = GraphMerge(
      graph: Graph([Node(id: ids[1], author: "A", after: ids[0])]), syntax: FileSyntax(.text)
    ) { hash in texts.map { Data($0.utf8) }.first { ContentHash(of: $0) == hash } }
    #expect(!merge.isEdit(of: ids[1], inAnyOf: [ids[2]]))
    #expect(merge.isEdit(of: ids[1], inAnyOf: [ids[2], ids[3]]))
  }

  @Test func aParentThatWasReadBeforeItGotItsTimeIsRecognised() {
    let delivered = node(1, by: "A", ["A": 1])
    var save = node(9, by: "B", isExact: true)
    save.after = id("1", at: 5)
    #expect(Graph([delivered, save]).ancestors(of: [save.id]) == [delivered.id, save.id])
  }

  @Test func aLongRunIsTrimmedAndStillHasWhatAnotherDeviceBuiltOn() {
    var last = node(1, by: "A", ["A": 1])
    var state = FileState(last, on: "A", seenAt: .distantPast)
    for time in 2...500 {
      last = node(time, by: "A", ["A": UInt64(time)], after: last, isExact: true)
      state.move(to: last, on: "A")
    }
    #expect(state.nodes.count == 101)
    let observed = node(50, by: "A", ["A": 50])
    let edit = node(600, by: "B", after: observed, isExact: true)
    let graph = Graph(state.nodes + [observed, edit])
    #expect(graph.bases(of: [last.id], [edit.id]) == [observed.id])
  }

  @Test func aCycleInARecordEnds() {
    var first = node(1, by: "A", ["A": 1], isExact: true)
    let second = node(2, by: "A", ["A": 2], after: first, isExact: true)
    first.after = second.id
    #expect(Graph([first, second]).newest(among: [first.id, second.id]) == [second.id])
  }
}
