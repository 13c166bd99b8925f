import DocwatchFormats
import DocwatchSystem
import Foundation
import Testing

@testable import DocwatchSync

/// The laptop has lost to the desktop, perhaps in the same second as the phone.
struct SameNameCopyTests {
  private static let start: Int = 1_800_000_000_000_000_000
  private let name: BytePath = "n.sync-conflict-20270115-080000-DESKTOP.md"
  private let own: Version = version(start + 1, by: "laptop", ["laptop": 1])
  private let winner: Version = version(start + 2, by: "desktop", ["desktop": 1])

  private func step(
    from state: FileState, after seconds: Int, copy id: Version.ID, madeBy maker: Device,
    isShared: Bool = true
  ) -> (effects: [Effect], state: FileState) {
    let conflict = Timestamp(nanoseconds: Self.start) + .seconds(1)
    let now = conflict + .seconds(seconds)
    var seen = FileObservation(path: "n.md", device: "laptop", now: now, disk: winner)
    var copy = FileObservation.Copy(name: name, id: id, now: now)
    (copy.age, copy.isShared) = (.seconds(seconds), isShared)
    copy.entry = .init(vector: [maker: seen.now.counter], modifiedBy: maker, isDeleted: false)
    seen.copies = [copy]
    (seen.plainDevices, seen.newlyConnected) = (["desktop", "phone"], ["desktop", "phone"])
    let contents = (0...2).map { Data("\(Self.start + $0)".utf8) }
    let archive = archive(of: contents, as: FileSyntax(.binary))
    let effects = Step.effects(from: state, on: seen, archive)
    for case .store(let stored) in effects { return (effects, stored) }
    return (effects, state)
  }

  @Test func thePhoneIsSuspectedUntilItsCopyComes() {
    let first = step(
      from: FileState(own, seenAt: .distantPast), after: 0, copy: own.id, madeBy: "laptop")
    #expect(
      first.state.possibleLosses.map(\.device) == ["phone"]
        && !first.state.possibleLosses[0].isWaitOver)
    let late = step(from: first.state, after: 13, copy: own.id, madeBy: "laptop")
    #expect(late.state.possibleLosses.map(\.isWaitOver) == [true])
    let later = step(
      from: late.state, after: 60, copy: version(Self.start, by: "phone").id, madeBy: "phone")
    #expect(later.state.possibleLosses == late.state.possibleLosses)
    let second = step(
      from: first.state, after: 2, copy: version(Self.start, by: "phone").id, madeBy: "phone")
    #expect(second.state.possibleLosses.isEmpty)
  }

  /// The laptop's save loses at second 500. The phone's copy is from that conflict, or from an earlier one.
  @Test(arguments: [(499, false), (488, true)], [true, false])
  func onlyACopyFromTheSameConflictClearsThePhone(
    copy: (second: UInt64, isSuspected: Bool), comesFirst: Bool
  ) {
    var laptop = Laptop()
    let own = laptop.version("a b l", at: 480, by: "laptop", ["laptop": Laptop.counter(at: 480)])
    let phones = laptop.version("p a b", at: 470, by: "")
    let winner = laptop.version(
      "a d b", at: 490, by: "desktop", ["desktop": Laptop.counter(at: 490)])
    laptop.step(at: own)
    laptop.findCopy(of: own, madeBy: "laptop", at: Laptop.counter(at: 500), lostTo: "desktop")
    if !comesFirst { laptop.step(at: winner) { $0.newlyConnected = ["phone"] } }
    laptop.findCopy(
      of: phones, madeBy: "phone", at: Laptop.counter(at: copy.second), lostTo: "desktop")
    laptop.step(at: winner, after: .seconds(1)) { $0.newlyConnected = ["phone"] }
    #expect(laptop.suspectedDevices == (copy.isSuspected ? ["phone"] : []))
  }

  /// A version that the phone has saved after the conflict can be on top of the winner.
  @Test(arguments: [(495, false), (503, true)])
  func onlyAnEditFromBeforeTheConflictClearsThePhone(second: Double, isSuspected: Bool) {
    var laptop = Laptop()
    let own = laptop.version("a b l", at: 480, by: "laptop", ["laptop": 480])
    laptop.step(at: own)
    laptop.findCopy(of: own, madeBy: "laptop", at: Laptop.counter(at: 500), lostTo: "desktop")
    laptop.step(at: laptop.version("a d b", at: 490, by: "desktop", ["desktop": 490])) {
      $0.newlyConnected = ["phone"]
    }
    laptop.step(
      at: laptop.version("p a b", at: second, by: "phone", ["phone": 504]), after: .seconds(5))
    #expect(laptop.suspectedDevices == (isSuspected ? ["phone"] : []))
  }

  /// On a busy machine the first step can come late. The phone's copy is in danger until another device has this one.
  @Test(arguments: [true, false])
  func aCopyIsDatedBackUntilItIsShared(isShared: Bool) {
    let late = step(
      from: FileState(own, seenAt: .distantPast), after: 9, copy: own.id, madeBy: "laptop",
      isShared: isShared)
    let early = own.id.modified - FileObservation.Copy.backdating
    #expect(late.effects.contains(.setTime(copy: name, early)) == !isShared)
  }

  @Test func aCopyThatStaysGetsItsTimeBack() {
    let first = step(
      from: FileState(own, seenAt: .distantPast), after: 0, copy: own.id, madeBy: "laptop")
    let early = own.id.modified - FileObservation.Copy.backdating
    #expect(first.effects.contains(.setTime(copy: name, early)))
    let restores = [1, 11, 13].map {
      step(
        from: first.state, after: $0, copy: Version.ID(hash: own.id.hash, modified: early),
        madeBy: "laptop"
      ).effects.contains(.setTime(copy: name, own.id.modified))
    }
    #expect(restores == [false, false, true])
  }
}
