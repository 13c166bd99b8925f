import Testing

@testable import DocwatchSync

/// The phone has added `p`, and the laptop has that. Then a copy comes that lacks it.
struct PhoneEvidenceTests {
  /// The laptop's copy was made before the phone's `p`, and the phone's has taken its name.
  @Test func aReplacedCopyIsNotTakenForThePhones() {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    let current = laptop.version("a p b", at: 5, by: "phone", ["laptop": 1, "phone": 5])
    laptop.step(at: current)
    laptop.findCopy(of: laptop.version("a b l", at: 7, by: ""), madeBy: "phone", at: 20)
    var replaced = laptop.copies[0]
    replaced.age = nil
    laptop.findCopy(of: laptop.version("q a p b", at: 8, by: ""), madeBy: "phone", at: 20)
    laptop.copies.insert(replaced, at: 0)
    laptop.step(at: current)
    #expect(laptop.written == "q a p b l")
  }

  private var laptop: Laptop = Laptop()

  private mutating func receiveP() {
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    laptop.step(at: laptop.version("a p b", at: 10, by: "phone", ["laptop": 1, "phone": 10]))
  }

  /// The second copy has the content of an ancestor.
  @Test(arguments: [("q a b", "q a b l"), ("a b", "a b l")])
  mutating func thePhoneDeletesItsOwnLastLine(copy: String, result: String) {
    receiveP()
    laptop.findCopy(of: laptop.version(copy, at: 20, by: ""), madeBy: "phone", at: 40)
    laptop.step(at: laptop.version("a p b l", at: 30, by: "laptop", ["laptop": 30, "phone": 10]))
    #expect(laptop.written == result)
  }

  /// The desktop is off. It can have beaten `p` on the phone and have removed that copy, but then the phone has its record.
  @Test(arguments: [
    (true, false, "q a b l"), (true, true, "q a p b l"), (false, false, "q a p b l"),
  ])
  mutating func theLineGoesThoughAnotherDaemonIsSilent(
    isRelayed: Bool, isFetching: Bool, result: String
  ) {
    receiveP()
    laptop.findCopy(of: laptop.version("q a b", at: 20, by: ""), madeBy: "phone", at: 40)
    laptop.isFetchingRecord = isFetching
    let file = laptop.version("a p b l", at: 30, by: "laptop", ["laptop": 30, "phone": 10])
    for seconds in [0, 8] {
      laptop.step(at: file, after: .seconds(seconds)) {
        ($0.peers, $0.areRecordsRelayed) = (["work"], isRelayed)
      }
    }
    #expect(laptop.written == result)
  }

  /// The copy holds what a device with a fast clock has written.
  @Test mutating func aCopyThatWasMadeBeforeThatEditLeavesIt() {
    receiveP()
    laptop.findCopy(of: laptop.version("q a b", at: 90, by: ""), madeBy: "phone", at: 8)
    laptop.step(at: laptop.version("a p b l", at: 30, by: "laptop", ["laptop": 30, "phone": 10]))
    #expect(laptop.written == "q a p b l")
  }

  enum Tablet: CaseIterable {
    case absent, hasWrittenAnotherFile, isNamedByACopy
  }

  /// Behind a hub there can be a tablet, which has never had the line. The phone's copy can hold its edit.
  @Test(arguments: Tablet.allCases)
  mutating func behindAHubTheLineStaysIfAnotherDeviceShows(tablet: Tablet) {
    laptop.plainDevices = ["hub"]
    if tablet == .hasWrittenAnotherFile { laptop.writingDevices = ["tablet"] }
    receiveP()
    if tablet == .isNamedByACopy {
      laptop.findCopy(
        of: laptop.version("a p b", at: 10, by: ""), madeBy: "hub", at: 25, lostTo: "tablet")
    }
    laptop.findCopy(of: laptop.version("q a b", at: 20, by: ""), madeBy: "phone", at: 40)
    laptop.step(at: laptop.version("a p b l", at: 30, by: "laptop", ["laptop": 30, "phone": 10]))
    #expect(laptop.written == (tablet == .absent ? "q a b l" : "q a p b l"))
    #expect(laptop.writingDevices.contains("tablet") == (tablet != .absent))
  }

  /// Another version with `p` is moved to a copy too. Before the phone's edit, that can have taken `p` from its file.
  @Test(
    arguments: [
      ("phone", 15, false), ("phone", 90, true), ("hub", 15, false), ("hub", 35, true),
    ] as [(Device, UInt64, Bool)])
  mutating func onlyAnEarlierLossHidesWhatThePhoneHad(
    maker: Device, second: UInt64, isDeleted: Bool
  ) {
    laptop.plainDevices = ["hub"]
    receiveP()
    let own = laptop.version("a p b", at: 10, by: "")
    laptop.findCopy(of: own, madeBy: maker, at: 1_800_000_000 + second)
    laptop.findCopy(of: laptop.version("q a b", at: 20, by: ""), madeBy: "phone", at: 1_800_000_040)
    laptop.step(at: laptop.version("a p b l", at: 30, by: "laptop", ["laptop": 30, "phone": 10]))
    #expect(laptop.written == (isDeleted ? "q a b l" : "q a p b l"))
  }

  /// All its versions of this note have lost, so no vector names it. A device that never writes may be a hub.
  @Test(arguments: [true, false])
  mutating func aPhoneIsKnownByItsOtherFiles(hasWritten: Bool) {
    if hasWritten { laptop.writingDevices = ["phone"] }
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    laptop.findCopy(of: laptop.version("a p b", at: 5, by: ""), madeBy: "phone", at: 11)
    laptop.step(at: laptop.version("a b l", at: 10, by: "laptop", ["laptop": 10]))
    laptop.step(at: laptop.version("a p b l", at: 12, by: "laptop", ["laptop": 12]))
    let last = laptop.version("a p b l m", at: 30, by: "laptop", ["laptop": 30])
    laptop.step(at: last) { $0.onPlainDevice = ["laptop": 12] }
    laptop.findCopy(of: laptop.version("q a b l", at: 20, by: ""), madeBy: "phone", at: 40)
    laptop.step(at: last)
    #expect(laptop.written == (hasWritten ? "q a b l m" : "q a p b l m"))
  }

  /// The laptop's `r` has beaten `p`, and they were merged. A copy with `r` may have started from that alone.
  @Test(arguments: [("q a b", "q a b r"), ("q a b r", "q a p b r")])
  mutating func aRivalCountsOnlyIfTheCopyHasItsText(copy: String, result: String) {
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    let rival = laptop.version("a b r", at: 11, by: "laptop", ["laptop": 11])
    laptop.step(at: rival)
    laptop.step(at: laptop.version("a p b", at: 10, by: "phone", ["laptop": 1, "phone": 10]))
    #expect(laptop.written == "a p b r")
    laptop.findCopy(of: laptop.version(copy, at: 20, by: ""), madeBy: "phone", at: 40)
    laptop.step(at: laptop.version("a p b r", at: 30, by: "laptop", ["laptop": 30, "phone": 10]))
    #expect(laptop.written == result)
  }

  /// The laptop has deleted `m`. A copy with it has either added it again, or has never lost it.
  @Test(arguments: [true, false], ["a m b", "a m b q"])
  mutating func aLineThatThePhoneHasAddedAgainStays(hadTheDeletion: Bool, copy: String) {
    laptop.step(at: laptop.version("a m b", at: 1, by: "laptop", ["laptop": 1]))
    laptop.step(at: laptop.version("a b", at: 10, by: "laptop", ["laptop": 10]))
    let last = laptop.version("l a b", at: 30, by: "laptop", ["laptop": 30])
    laptop.step(at: last) { $0.onPlainDevice = hadTheDeletion ? ["laptop": 10] : nil }
    laptop.findCopy(of: laptop.version(copy, at: 20, by: ""), madeBy: "phone", at: 40)
    laptop.step(at: last)
    #expect(
      laptop.written ?? "l a b" == "l " + (hadTheDeletion ? copy : copy.replacing("m ", with: "")))
  }

  /// The phone's copy has `x`, so it has had `p` too. Unless the laptop has pasted `x` from another copy, which the
  /// phone may have started from.
  @Test(arguments: [true, false])
  mutating func aCopyThatCameAfterASaveWasNotPastedIntoIt(wasThereBefore: Bool) {
    laptop.plainDevices = ["phone", "tablet"]
    laptop.step(at: laptop.version("a", at: 1, by: "laptop", ["laptop": 1]))
    laptop.step(at: laptop.version("a p", at: 5, by: "laptop", ["laptop": 5]))
    let other = laptop.version("a x", at: 25, by: "")
    if wasThereBefore { laptop.findCopy(of: other, madeBy: "tablet", at: 26) }
    laptop.step(at: laptop.version("a p x", at: 10, by: "laptop", ["laptop": 10]))
    if !wasThereBefore {
      laptop.findCopy(of: laptop.version("a p x", at: 25, by: ""), madeBy: "tablet", at: 26)
    }
    let last = laptop.version("l a p x", at: 30, by: "laptop", ["laptop": 30])
    laptop.step(at: last)
    laptop.findCopy(of: laptop.version("a x q", at: 20, by: ""), madeBy: "phone", at: 40)
    laptop.step(at: last)
    #expect(laptop.written == (wasThereBefore ? "l a p x q" : "l a x q"))
  }

  /// The copy's time is a whole second, so the laptop's save of `z` can be later, and can have been pasted from it. That casts
  /// doubt on `x` only if the copy has the line that this save has added.
  @Test(arguments: [("a y q", "a l q y z"), ("a y z q", "a l q x y z")])
  mutating func aSaveThatExplainsNoMoreThanItsParentCastsNoDoubt(copy: String, result: String) {
    laptop.plainDevices = ["phone", "tablet"]
    for (lines, second) in [("a", 1), ("x a", 3), ("x a y", 5), ("x a y z", 11)]
      as [(String, UInt64)]
    {
      laptop.step(at: laptop.version(lines, at: Double(second), by: "laptop", ["laptop": second]))
    }
    let last = laptop.version("x a l y z", at: 15, by: "laptop", ["laptop": 15])
    laptop.step(at: last)
    let wholeSecond = laptop.version(copy, at: 9.999_999_999_5, by: "")
    #expect(wholeSecond.id.modified.isCoarse)
    laptop.findCopy(of: wholeSecond, madeBy: "phone", at: 20)
    laptop.step(at: last)
    #expect(laptop.writtenSorted == result)
  }

  @Test mutating func aMergeThatUsesACounterAgainGetsAnother() {
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    laptop.step(at: laptop.version("a b l", at: 9, by: "laptop", ["laptop": 10]))
    laptop.step(at: laptop.version("a p b", at: 10, by: "phone", ["laptop": 1, "phone": 10]))
    laptop.step(at: laptop.version("a p b l", at: 11, by: "laptop", ["laptop": 10, "phone": 10]))
    #expect(laptop.effects.contains(.touch))
    laptop.step(at: laptop.version("a p b l", at: 12, by: "laptop", ["laptop": 11, "phone": 10]))
    #expect(!laptop.effects.contains(.touch))
  }
}
