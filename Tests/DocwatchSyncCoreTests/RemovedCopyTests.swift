import Testing

@testable import DocwatchSync

/// Whether a copy that has gone was a person's decision.
struct RemovedCopyTests {
  private var laptop: Laptop = Laptop()
  private let file: Version

  init() {
    laptop.plainDevices = ["phone", "tablet"]
    laptop.step(at: laptop.version("a b c", at: 1, by: "laptop", ["laptop": 1]))
    file = laptop.version("a c", at: 30, by: "laptop", ["laptop": 30])
    laptop.step(at: file)
  }

  /// The phone's version cannot be merged, and stays in a copy.
  private mutating func keepCopy(for age: Duration) {
    let unrelated = laptop.version("x y z", at: 20, by: "")
    laptop.findCopy(of: unrelated, madeBy: "phone", at: 40, age: age)
    laptop.step(at: file)
    #expect(laptop.written == nil && !laptop.keepsACopy)
  }

  /// The tablet can have lost in the same second, and have deleted its own copy of that name.
  @Test(arguments: [
    ("phone", 0, false), ("tablet", 0, true), ("tablet", 5, false), ("laptop", 0, false),
  ])
  mutating func aCopyComesBackIfNobodyMayHaveSeenIt(remover: Device, age: Int, comesBack: Bool) {
    keepCopy(for: .seconds(age))
    laptop.findLastCopyDeleted(by: remover)
    laptop.step(at: file)
    #expect(laptop.keepsACopy == comesBack && laptop.written == nil)
  }

  @Test(arguments: [true, false])
  mutating func syncthingMakesRoomForACopyThatIsOnItsWay(isFetching: Bool) {
    keepCopy(for: .seconds(5))
    laptop.findLastCopyDeleted(by: "phone")
    laptop.isFetchingCopy = isFetching
    laptop.step(at: file) { $0.copyLimit = 2 }
    #expect(laptop.keepsACopy == isFetching)
  }

  /// The desktop's daemon is down, and a person there deletes the copy.
  @Test mutating func aDeletionThatNoDaemonExplainsSettlesTheConflictInTheEnd() {
    keepCopy(for: .seconds(5))
    laptop.findLastCopyDeleted(by: "desktop")
    let copies = laptop.copies
    for (seconds, isIdle) in [(0, false), (119, false), (120, true)] {
      laptop.copies = copies
      laptop.step(at: file, after: .seconds(seconds)) { $0.peers = ["desktop"] }
      #expect(laptop.published?.isIdle == isIdle && laptop.written == nil && !laptop.keepsACopy)
      #expect(laptop.graph.settled == (isIdle ? copies.compactMap(\.id) : []))
    }
  }

  /// Two copies have had one name, one after the other, and the desktop has deleted it. Each step is told of all that are remembered.
  @Test mutating func twoDeletedCopiesOfOneNameAreEachRememberedOnceAndForALimitedTime() {
    keepCopy(for: .seconds(5))
    laptop.findLastCopyDeleted(by: "desktop")
    let first = laptop.copies
    laptop.findCopy(of: laptop.version("a b c p", at: 21, by: ""), madeBy: "tablet", at: 40)
    laptop.findLastCopyDeleted(by: "desktop")
    let both = first + laptop.copies
    for (seconds, count) in [(0, 2), (1, 2), (2, 2), (119, 2), (120, 0), (130, 0)] {
      laptop.copies =
        seconds == 0 ? both : laptop.knownCopies.flatMap { id in both.filter { $0.id == id } }
      laptop.step(at: file, after: .seconds(seconds)) { $0.peers = ["desktop"] }
      #expect(laptop.knownCopies.count == count)
    }
    #expect(laptop.written == "a c p")
  }

  @Test mutating func theHighestCounterOnACopyIsNoEdit() {
    let unrelated = laptop.version("x y z", at: 20, by: "")
    laptop.findCopy(of: unrelated, madeBy: "phone", at: .max)
    laptop.step(at: file)
    let other = laptop.version("a b c p", at: 25, by: "")
    laptop.findCopy(of: other, madeBy: "phone", at: .max)
    laptop.step(at: file)
    #expect(laptop.written == "a c p")
  }

  @Test mutating func aSideThatWasChosenDoesNotComeBackAtTheNextEdit() {
    keepCopy(for: .seconds(5))
    let chosen = laptop.version("x y z", at: 50, by: "laptop", ["laptop": 50])
    laptop.step(at: chosen)
    #expect(laptop.removesACopy)
    laptop.findLastCopyDeleted(by: "laptop")
    laptop.step(at: chosen)
    laptop.step(at: laptop.version("x y z l", at: 60, by: "laptop", ["laptop": 60]))
    #expect(!laptop.keepsACopy && laptop.written == nil)
  }

  @Test mutating func anOldCopyThatIsDeletedElsewhereIsNotMerged() {
    laptop.findCopy(of: laptop.version("a b c p", at: 20, by: ""), madeBy: "phone", at: 40)
    laptop.copies[0].isOld = true
    laptop.step(at: file)
    laptop.findLastCopyDeleted(by: "phone")
    for _ in 0..<2 {
      laptop.step(at: file)
      #expect(laptop.written == nil && !laptop.keepsACopy)
    }
  }

  /// The tablet has not heard of that, and its edit wins.
  @Test mutating func takingTheCopyWholeStands() {
    keepCopy(for: .seconds(5))
    laptop.findLastCopyDeleted(by: "laptop")
    laptop.step(at: laptop.version("x y z", at: 50, by: "laptop", ["laptop": 50]))
    laptop.step(at: laptop.version("a c t", at: 60, by: "tablet", ["laptop": 30, "tablet": 60]))
    #expect(laptop.written == "x y z t")
  }

  /// Each has pasted another line of the copy.
  @Test func twoDecisionsDoNotUndoEachOther() {
    let base = version(1, by: "laptop")
    let (lost, winner) = (
      version(2, by: "phone", after: base), version(3, by: "laptop", after: base)
    )
    let decisions = [(4, "laptop"), (5, "desktop")].map { time, author in
      var decision = version(time, by: author, after: winner)
      (decision.includes, decision.notes.settles) = ([lost.id], [lost.id])
      return decision
    }
    let later = version(6, by: "phone", after: lost)
    let graph = Graph([base, lost, winner, later] + decisions)
    #expect(graph.bases(of: [decisions[0].id], [decisions[1].id]) == [winner.id])
    #expect(graph.bases(of: [decisions[0].id], [later.id]) == [lost.id])
  }

  @Test func whatALostVersionKeepsIsStillKept() {
    var versions = (1...3).map { version($0, by: "laptop") }
    for index in 1...2 { versions[index].notes.keeps = [versions[index - 1].id] }
    #expect(Graph(versions).kept(beside: versions[2].id) == [versions[0].id, versions[1].id])
  }
}
