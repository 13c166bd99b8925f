import Testing

@testable import DocwatchSync

/// The orders of events that real devices bring about only now and then.
struct GraphTests {
  @Test func vectorsPlaceWhatNoAuthorHasRecorded() {
    let first = version(1, by: "A", ["A": 1])
    let (second, third) = (version(2, by: "A", ["A": 2]), version(3, by: "A", ["A": 3]))
    let other = version(4, by: "B", ["A": 2, "B": 1])
    let graph = Graph([other, third, first, second])
    #expect(graph.bases(of: [third.id], [other.id]) == [second.id])
    #expect(!graph.gaps.contains(other.id))
    #expect(Graph([other, third, first]).gaps.contains(other.id))
  }

  @Test func aCounterThatWasUsedTwiceTakesTheAuthorsWord() {
    let base = version(1, by: "B", ["B": 1])
    let lost = version(2, by: "A", ["A": 5, "B": 1], after: base)
    let winner = version(3, by: "B", ["B": 2], after: base)
    let again = version(4, by: "A", ["A": 5, "B": 2], after: winner)
    let known = [base, lost, winner, again]
    let observed = version(5, by: "B", ["A": 5, "B": 3])
    let stated = version(5, by: "B", ["A": 5, "B": 3], after: again)
    #expect(!Graph(known + [observed]).ancestors(of: [observed.id]).contains(lost.id))
    #expect(Graph(known + [observed, stated]).bases(of: [lost.id], [observed.id]) == [base.id])
  }

  @Test func aVectorDoesNotLeadToAVersionThatHasLost() {
    var own = version(1, by: "A", ["A": 5])
    let later = version(2, by: "B", ["A": 5, "B": 9])
    #expect(Graph([own, later]).parents[later.id] == [own.id])
    own.notes.hasLost = true
    #expect(Graph([own, later]).parents[later.id] == [])
  }

  @Test func aDeliveryThatWasReadBeforeItsTimeWasSetIsNoGap() {
    let base = version(1, by: "A", ["A": 1])
    let sent = version(2, by: "A", ["A": 2], after: base)
    let read = Version(id: id("2", at: 5_000_000_000), author: "")
    let graph = Graph([base, sent, read])
    #expect(graph.parents[read.id] == [sent.id] && Array(graph.gaps) == [base.id])
    let undone = version(3, by: "A", ["A": 3], after: sent)
    #expect(Graph([base, sent, undone, read]).gaps.contains(read.id))
    let soon = Version(id: id("2", at: 5), author: "")
    #expect(Graph([base, sent, undone, soon]).parents[soon.id] == [sent.id])
  }

  @Test(arguments: [true, false])
  func soIsACopyOfAVersionThatHasLost(hasOriginalLost: Bool) {
    let base = version(1, by: "A", ["A": 1])
    var sent = version(2, by: "A", ["A": 2], after: base)
    var copy = Version(id: id("2", at: 60_000_000_000), author: "")
    (sent.notes.hasLost, copy.notes.hasLost) = (hasOriginalLost, true)
    #expect(Graph([base, sent, copy]).parents[copy.id] == (hasOriginalLost ? [sent.id] : []))
  }

  @Test func aNewTimeThatItsDaemonHasNotSeenIsNoGap() {
    let base = version(1, by: "A", ["A": 1])
    var saved = version(2, by: "A", ["A": 2], after: base)
    saved.notes.hasLost = true
    let touched = Version(id: id("2", at: 9), author: "A", vector: ["A": 3])
    let graph = Graph([base, saved, touched])
    #expect(graph.parents[touched.id] == [saved.id] && !graph.gaps.contains(touched.id))
  }

  /// History has the time at which a merge was found gone. Or else the author has taken a save back.
  @Test(
    arguments: [
      ([], 4, true), ([], 6, true), ([6], 7, false), ([], 4_000_000_000, false),
    ] as [([Int], Int, Bool)])
  func aCopyWithTheContentOfASaveIsThatSaveIfItCanBe(later: [Int], time: Int, isSame: Bool) {
    let base = version(1, by: "A", ["A": 1])
    let saved = version(5, by: "A", after: base)
    let copy = Version(id: id("5", at: time), author: "A")
    let graph = Graph([base, saved, copy] + later.map { version($0, by: "A", after: saved) })
    #expect(graph.parents[copy.id] == (isSame ? [saved.id] : []))
  }

  @Test func aDeliveryIsNotTakenForTheSaveThatGoesBackToIt() {
    let delivered = version(1, by: "")
    let edit = version(2, by: "A", after: delivered)
    var undone = Version(id: id("1", at: 3), author: "A")
    (undone.after, undone.isExact) = (edit.id, true)
    #expect(Graph([delivered, edit, undone]).parents[delivered.id] == [])
  }

  /// Syncthing has read the time of the second save, and then the content of the third.
  @Test func aSaveThatWasSentWithAnotherTimeIsTheBaseOfWhatFollowsIt() {
    let base = version(1, by: "A", ["A": 1])
    let second = version(2, by: "A", after: base)
    let third = version(3, by: "A", after: second)
    let fourth = version(4, by: "A", after: third)
    let sent = Version(id: id("3", at: 2), author: "A", vector: ["A": 2])
    let edit = version(5, by: "B", after: sent)
    let graph = Graph([base, second, third, fourth, sent, edit])
    #expect(graph.bases(of: [fourth.id], [edit.id]) == [third.id])
    #expect(graph.between([fourth.id], [edit.id]).isDisjoint(with: graph.gaps))
  }

  /// B has given A's save a later time, and then moved it to a copy.
  @Test(arguments: [true, false])
  func aCopyOfASaveUnderAnotherTimeIsNoGapOnceItIsIncluded(isIncluded: Bool) {
    let base = version(0, by: "A", ["A": 1])
    let first = version(1, by: "A", after: base)
    let second = version(2, by: "A", after: first)
    var copy = Version(id: id("1", at: 3), author: "B")
    copy.notes.hasLost = true
    var third = version(4, by: "A", after: second)
    third.includes = isIncluded ? [copy.id] : []
    let graph = Graph([base, first, second, copy, third])
    #expect(graph.gaps.contains(copy.id) == !isIncluded)
    #expect(graph.parents[copy.id] == (isIncluded ? [first.id] : []))
  }

  /// A person has pasted the lost line and deleted the copy. A merge that has left the line out has not deleted it.
  @Test func aSettledVersionIsNoBaseForASideThatHasOnlyAPartOfIt() {
    let base = version(1, by: "A", ["A": 1])
    let lost = version(2, by: "A", after: base)
    var whole = version(3, by: "B", after: base)
    (whole.includes, whole.notes.isMerge) = ([lost.id], true)
    var decision = version(4, by: "B", after: whole)
    decision.notes.settles = [lost.id]
    var part = version(5, by: "C", after: base)
    (part.notes.keeps, part.notes.partly, part.notes.isMerge) = ([lost.id], [lost.id], true)
    #expect(Graph([base, lost, whole, part]).bases(of: [whole.id], [part.id]) == [lost.id])
    #expect(
      Graph([base, lost, whole, decision, part]).bases(of: [decision.id], [part.id]) == [base.id])
  }

  @Test func aCycleInARecordEnds() {
    var first = version(1, by: "A", ["A": 1])
    let second = version(2, by: "A", ["A": 2], after: first)
    first.after = second.id
    first.isExact = true
    #expect(Graph([first, second]).newest(among: [first.id, second.id]) == [second.id])
  }
}
