import Foundation
import TestSupport
import Testing

/// `Scripts/check-release` builds the last release, and names its programs' folder in `DOCWATCH_RELEASE`.
@Suite(.enabled(if: ProcessInfo.processInfo.environment["DOCWATCH_RELEASE"] != nil))
struct ReleasedPeerTests {
  @Test func eachMergesTheOthersEdits() async throws {
    let release = try #require(ProcessInfo.processInfo.environment["DOCWATCH_RELEASE"])
    let cluster = try await Cluster(enabled: 1)
    let (new, old) = (cluster[0], cluster[1])
    try await old.sandbox.run(
      "PATH=\(release):$PATH; docwatch add w; docwatch -C w sync enable --syncthing-home syncthing")
    let daemon = try old.sandbox.start("exec \(release)/docwatchd")
    try await eventually {
      daemon.errors.contains("Ready") && new.sandbox.names(in: "w/.docwatch").count == 2
    }
    var lines = ["one", "two", "three", "four", "five", "six", "seven", "eight"]
    try await cluster.share(["n.md": lines.map { $0 + "\n" }.joined()])

    for (round, (loser, winner)) in [(old, new), (new, old), (old, new)].enumerated() {
      try await cluster.connect(1, false)
      try await loser.edit("sed -i s/\(lines[round])/lost\(round)/ n.md")
      try await winner.edit("sed -i '$d' n.md")
      try await cluster.connect(1, true)
      lines[round] = "lost\(round)"
      lines.removeLast()
      try await cluster.settle { $0 == ["n.md": lines.map { $0 + "\n" }.joined()] }
    }
    #expect(daemon.errors.ranges(of: "Merged concurrent edits").count == 2)
    #expect(try await new.killDaemon().contains("Merged concurrent edits"))
  }
}
