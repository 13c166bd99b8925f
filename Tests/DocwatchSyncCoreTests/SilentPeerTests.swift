import Testing

@testable import DocwatchSync

/// The phone's copy has come, and the desktop, which may know its ancestor, does not answer.
struct SilentPeerTests {
  /// The times are seconds from the copy's coming. Records that keep changing are those of a device that is stuck on this file.
  @Test(
    arguments: [
      (nil, false, 8), (-300, false, 8), (-20, false, 40), (0, false, 60), (0, true, 120),
    ] as [(Int?, Bool, Int)])
  func aMergeWaitsOnlyForADeviceThatWasAtWork(lastRecord: Int?, keepsWorking: Bool, wait: Int) {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    laptop.findCopy(of: laptop.version("q a b", at: 20, by: ""), madeBy: "phone", at: 40)
    let file = laptop.version("a b l", at: 30, by: "laptop", ["laptop": 30])
    var now = Duration.zero
    // Only the steps that it asks for are taken, as in the daemon.
    while true {
      laptop.lastRecord = keepsWorking ? now : lastRecord.map { .seconds($0) }
      laptop.step(at: file, after: now) { $0.peers = ["work"] }
      guard laptop.written == nil, let delay = laptop.nextStep else { break }
      now += delay
    }
    #expect(laptop.written == "q a b l")
    #expect(now == .seconds(wait))
  }
}
