import Docwatch
import Foundation
import TestSupport
import Testing

@testable import DocwatchService

struct RecorderTests {
  @Test func anOverdueFileThatIsGoneBeforeItIsReadIsGivenUp() async throws {
    let sandbox = try Sandbox()
    let record = try ContainerRecord.governing(
      BytePath(sandbox.path("w")), in: BytePath(sandbox.path("state")))
    let recorder = ContainerRecorder(HistoryStore(record) { _ in }) { _ in }
    let report = ContainerRecorder.PendingRead(path: "gone", hasOverdueWriter: true)
    var done = try recorder.record(reported: [report])
    try await eventually {
      done += try recorder.record(reported: [])
      return done == ["gone"]
    }
  }
}
