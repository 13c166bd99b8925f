import Docwatch
import DocwatchWorkspace
import Foundation
import TestSupport
import Testing

struct PausedWriterTests {
  @Test func wholeReadsAPeersRecordSendsNoHalfOfAFile() async throws {
    let cluster = try await Cluster()
    try await cluster.share(["n.md": "one\ntwo\n"])
    let (sandbox, peer) = (cluster[0].sandbox, cluster[1].device)
    let writer = try sandbox.start(
      "exec 3> w/n.md; while read text; do echo $text >&3; echo ok; done")
    try await writer.ask("half")

    // A record on the file arrives, and then one on another, whose answer shows that both were read.
    for name in ["n.md", "marker.md"] {
      let record = """
        {"format":1,"path":"\(name)","heard":{},"isIdle":true,"wants":[],"supplies":[],"nodes":[
          {"id":{"modified":1},"author":"\(peer)","isExact":false,"includes":[],"isAgreed":true}]}
        """
      Threads.sleep(for: .milliseconds(50))
      try sandbox.write(record, to: "w/\(SyncLayout.record(of: BytePath(name), by: peer))")
    }
    let answer = "w/\(SyncLayout.record(of: "marker.md", by: cluster[0].device))"
    try await eventually { sandbox.read(answer) != nil }
    try await writer.ask("whole")
    try await writer.finish()

    try await eventually { cluster[1].files["n.md"] == "half\nwhole\n" }
    for machine in cluster.machines {
      #expect(try await machine.sandbox.contents(of: "n.md") == ["one\ntwo\n", "half\nwhole\n"])
    }
  }
}
