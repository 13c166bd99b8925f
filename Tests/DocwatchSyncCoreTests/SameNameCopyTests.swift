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
    let now = Timestamp(nanoseconds: Self.start) + .seconds(seconds)
    var seen = FileObservation(path: "n.md", device: "laptop", now: now, disk: winner)
    var copy = FileObservation.Copy(name: name, id: id, now: now)
    (copy.age, copy.isShared) = (.seconds(seconds), isShared)
    copy.entry = .init(vector: [maker: 1], modifiedBy: maker, isDeleted: false)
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
