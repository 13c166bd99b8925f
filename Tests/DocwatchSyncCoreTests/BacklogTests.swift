import DocwatchHistory
import Foundation
import Testing

@testable import DocwatchSync

/// Devices go on editing one note, so that versions lose faster than they are merged.
struct BacklogTests {
  private var laptop: Laptop = Laptop()
  /// The desktop's record.
  private var told: Record = Record(path: "n.md")
  /// The laptop has never had its content.
  private let unseen: Version = version(1, by: "work")

  @Test mutating func aVersionThatLacksItsAncestorDoesNotHoldUpAQueueBeforeIt() {
    let first = save("a", at: 1, after: unseen)
    let file = save("a z", at: 2, after: first)
    step(at: file)
    for (second, line) in zip(10..., ["b", "c", "d", "e", "f", "g"]) {
      lose(save("\(line) a", at: second, after: first))
    }
    lose(save("h", at: 20, after: unseen))
    step(at: file)
    step(at: file, after: .seconds(4))
    #expect(laptop.writtenSorted == "a b c d e f g z")
  }

  @Test mutating func onlyTheAncestorIsAskedForThoughMuchHasBeenAskedBefore() {
    let file = save("a z", at: 2, after: unseen)
    step(at: file)
    lose(save("b a", at: 10, after: unseen))
    var own = Record(path: "n.md")
    own.wants = Self.hashes(0..<40)
    step(at: file, others: ["laptop": own])
    #expect(laptop.written == nil)
    #expect(laptop.published?.wants == [unseen.id.hash].compactMap { $0 })
  }

  @Test mutating func eachDeviceIsAnsweredHoweverMuchAnotherAsksFor() {
    let file = save("a", at: 1, after: unseen)
    var tablet = told
    (told.wants, tablet.wants) = (Self.hashes(0..<60), Self.hashes(60..<120))
    (told.isIdle, tablet.isIdle) = (false, false)
    step(at: file, others: ["tablet": tablet])
    #expect(laptop.published?.supplies.map(\.hash) == Self.hashes(0..<120).sorted())
  }

  @Test mutating func oldVersionsAreForgottenWhileAMergeWaits() {
    var saves = [unseen]
    for second in 1...299 { saves.append(save("a", at: second, after: saves[second - 1])) }
    let file = save("a z", at: 300, after: saves[299])
    step(at: file)
    lose(save("b a", at: 301, after: saves[200]))
    step(at: file)
    #expect(laptop.written == nil)
    #expect(laptop.graph.nodes[saves[100].id] == nil)
    #expect(laptop.graph.ancestors(of: [file.id]).contains(saves[200].id))
    step(at: file, after: .seconds(4))
    #expect(laptop.written == "b a z")
  }

  @Test mutating func nothingIsForgottenThatABusyDeviceHasYetToLearnOf() {
    var saves = [unseen]
    for second in 1...150 { saves.append(save("a", at: second, after: saves[second - 1])) }
    (told.isIdle, laptop.lastRecord) = (false, .zero)
    step(at: saves[150])
    #expect(laptop.graph.nodes.count == saves.count)
    step(at: saves[150], after: .seconds(61))
    #expect(laptop.graph.nodes.count <= 96)
  }

  @Test mutating func versionsThatChangeNothingDoNotStrandTheNext() {
    let first = save("a", at: 1, after: unseen)
    let file = save("b a z", at: 2, after: first)
    step(at: file)
    for second in 10...15 {
      let merge = save("b a", at: second, after: first)
      told.nodes[told.nodes.count - 1].notes.isMerge = true
      lose(merge)
    }
    lose(save("a c z", at: 20, after: save("a z", at: 19, after: first)))
    step(at: file)
    #expect(laptop.nextStep == .milliseconds(1))
    step(at: file, after: .seconds(4))
    #expect(laptop.writtenSorted == "a b c z")
  }

  @Test mutating func aVersionIsLeftToItsAuthorWhileThatIsMerging() {
    let first = save("a", at: 1, after: unseen)
    let file = save("a z", at: 2, after: first)
    step(at: file)
    lose(save("b a", at: 10, after: first))
    told.isIdle = false
    for second in [0, 24] {
      step(at: file, after: .seconds(second))
      #expect(laptop.written == nil)
    }
    step(at: file, after: .seconds(25))
    #expect(laptop.written == "b a z")
  }

  /// Each second the desktop saves on top of its lost version, or merges that, and loses again.
  @Test(arguments: [(true, 3), (false, 25)])
  mutating func aDeviceThatKeepsLosingDoesNotKeepTheTurn(byMerging: Bool, wait: Int) {
    let first = save("a", at: 1, after: unseen)
    let file = save("a z", at: 2, after: first)
    step(at: file)
    told.isIdle = false
    var lost = first
    for second in 0...wait {
      #expect(laptop.written == nil)
      lost = save("b a", at: 10 + second, after: lost)
      told.nodes[told.nodes.count - 1].notes.isMerge = byMerging && second > 0
      lose(lost)
      step(at: file, after: .seconds(second))
    }
    #expect(laptop.written == "b a z")
  }

  enum Interruption: CaseIterable { case saveOnTop, winner, otherMerge }

  /// The line `m` shows whether the merge that was not written has been used.
  @Test(arguments: Interruption.allCases)
  mutating func aMergeThatCameTooLateIsContinued(after interruption: Interruption) throws {
    let first = save("a", at: 1, after: unseen)
    let (file, lost) = (save("a z", at: 2, after: first), save("b a", at: 10, after: first))
    step(at: file)
    lose(lost)
    step(at: file)
    step(at: file, after: .seconds(4))
    let source = try #require(laptop.writtenSource)
    laptop.unwritten = (Laptop.text("m b a z"), source)

    let next: Version
    switch interruption {
    case .saveOnTop: next = save("a y", at: 20, after: file)
    case .winner: next = save("a", at: 20, after: first)
    case .otherMerge:
      next = save("b a z", at: 20, after: file)
      told.nodes[told.nodes.count - 1].includes = [lost.id]
      lose(save("a c", at: 21, after: first))
    }
    step(at: next, after: .seconds(5))
    if interruption == .otherMerge { step(at: next, after: .seconds(9)) }
    let expected: [Interruption: String] = [
      .saveOnTop: "a b m y", .winner: "a b m z", .otherMerge: "a b c z",
    ]
    #expect(laptop.writtenSorted == expected[interruption])
    #expect(laptop.writtenSource?.heads.contains(file.id) == (interruption == .winner))
  }

  private static func hashes(_ numbers: Range<Int>) -> [ContentHash] {
    numbers.map { ContentHash(of: Data("content \($0)".utf8)) }
  }

  /// A save on the desktop, which tells of it.
  private mutating func save(_ lines: String, at second: Int, after parent: Version) -> Version {
    var saved = laptop.version(lines, at: Double(second), by: "work")
    (saved.after, saved.isExact) = (parent.id, true)
    told.nodes.add([parent, saved])
    told.at = told.at ?? saved.id
    return saved
  }

  private mutating func lose(_ version: Version) {
    laptop.findCopy(of: version, madeBy: "work", at: version.id.modified.counter)
  }

  private mutating func step(
    at disk: Version, after delay: Duration = .zero, others: [Device: Record] = [:]
  ) {
    let records = others.merging(["work": told]) { $1 }
    laptop.plainDevices = []
    laptop.step(at: disk, after: delay) {
      $0.peers = records.keys.filter { $0 != "laptop" }.sorted()
      $0.records = records
    }
  }
}
