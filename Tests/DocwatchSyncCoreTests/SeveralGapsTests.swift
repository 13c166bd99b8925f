import Testing

@testable import DocwatchSync

/// A phone's copy meets versions whose ancestors are known. The laptop has deleted `x`, which must not come back.
struct SeveralGapsTests {
  private var laptop: Laptop = Laptop()

  private mutating func merge(_ lines: String, at second: Double, of sides: (Version, Version))
    -> Version
  {
    var version = laptop.version(lines, at: second, by: sides.0.author)
    (version.after, version.isExact, version.includes) = (sides.0.id, true, [sides.1.id])
    version.notes.isMerge = true
    return version
  }

  /// Against the tablet's version alone, the copy could be from before `x`.
  @Test mutating func aProvenVersionIsMergedBeforeAnOlderCopy() {
    laptop.plainDevices = ["phone", "tablet"]
    for (lines, second) in [("a b", 1), ("x a b", 3), ("a b y", 5)] as [(String, UInt64)] {
      laptop.step(at: laptop.version(lines, at: Double(second), by: "laptop", ["laptop": second]))
    }
    let last = laptop.version("a b y l", at: 20, by: "laptop", ["laptop": 20])
    laptop.step(at: last)
    laptop.findCopy(of: laptop.version("a p b y", at: 10, by: ""), madeBy: "phone", at: 35)
    laptop.findCopy(of: last, madeBy: "laptop", at: 40, lostTo: "tablet")
    laptop.step(at: laptop.version("x t a b", at: 30, by: "tablet", ["laptop": 3, "tablet": 30]))
    #expect(laptop.writtenSorted == "a b l p t y")
  }

  /// Each side has merged `d`. The desktop has `x` from the phone's copy, and no version on the laptop has had both.
  @Test mutating func aVersionFromBesideTheCommonAncestorCountsTogetherWithIt() {
    let first = laptop.version("a b", at: 1, by: "laptop", ["laptop": 1])
    let added = laptop.version("x a b", at: 3, by: "laptop", ["laptop": 3])
    let deleted = laptop.version("a b l", at: 5, by: "laptop", ["laptop": 5])
    let desktops = laptop.version("a d b", at: 4, by: "desktop", ["laptop": 1, "desktop": 4])
    let copy = laptop.version("p x a b", at: 8, by: "phone")
    let own = merge("a d b l", at: 10, of: (deleted, desktops))
    let other = merge("p x a d b", at: 12, of: (desktops, copy))
    for version in [first, added, deleted, own] { laptop.step(at: version) }
    var record = Record(path: "n.md")
    (record.at, record.nodes) = (other.id, [first, desktops, copy, other, own])
    record.heard = ["laptop": own.id]
    laptop.findCopy(of: other, madeBy: "desktop", at: 20)
    for seconds in [0, 121] {
      laptop.step(at: own, after: .seconds(seconds)) {
        ($0.peers, $0.records) = (["desktop"], ["desktop": record])
      }
    }
    #expect(laptop.writtenSorted == "a b d l p")
  }

  /// The laptop merges a copy from before `x`, and that merge loses to a version that has had `x` and lacks it.
  @Test mutating func aMergedCopyCountsTogetherWithTheCommonAncestor() {
    laptop.plainDevices = ["phone", "tablet"]
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    let added = laptop.version("x a b", at: 3, by: "laptop", ["laptop": 3])
    laptop.step(at: added)
    let copy = laptop.version("a b p", at: 2, by: "")
    laptop.findCopy(of: copy, madeBy: "phone", at: 5)
    laptop.step(at: added)
    #expect(laptop.writtenSorted == "a b p x")
    var merged = merge("x a b p", at: 10, of: (added, copy))
    merged.vector = ["laptop": 10]
    laptop.step(at: merged)
    laptop.findCopy(of: merged, madeBy: "laptop", at: 40, lostTo: "tablet")
    laptop.step(
      at: laptop.version("a t b", at: 30, by: "tablet", ["laptop": 3, "phone": 20, "tablet": 30]))
    #expect(laptop.writtenSorted == "a b p t")
  }
}
