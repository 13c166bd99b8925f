import DocwatchEngine
import DocwatchFiles
import DocwatchHistory
import Foundation
import TestSupport
import Testing

struct SaveOrderTests {
  /// Sync takes the version before a save for its parent.
  @Test(arguments: [false, true])
  func whatASaveDisplacedComesBeforeItWhoeverReportsFirst(isTentative: Bool) throws {
    let sandbox = try Sandbox()
    try sandbox.write("a\nb\nc\n", to: "w/f")
    try sandbox.write("a\nb\nC\n", to: "theirs")
    let intrude: @Sendable (String) -> SystemError? = { call in
      if call == "exchange" { rename(sandbox.path("theirs"), sandbox.path("w/f")) }
      return nil
    }
    let mine = Data("A\nb\nc\n".utf8)
    var sightings: [Sighting] = []
    try SystemCalls.$interceptor.withValue(intrude) {
      try SafeSave(BytePath(sandbox.path("w/f")), origin: .app) { sightings.append($0) }
        .run(tentative: isTentative ? mine : nil) { _ in mine }
    }
    let store = try sandbox.store()
    try store.write { ledger in
      for var sighting in sightings.suffix(1) + sightings {
        sighting.path = "f"
        try ledger.record(sighting)
      }
    }
    let contents = try store.read { ledger in
      try ledger.timeline(of: "f", from: 0).map {
        String(decoding: try ledger.content(of: $0), as: UTF8.self)
      }
    }
    #expect(
      contents == ["a\nb\nc\n", "a\nb\nC\n", "A\nb\nc\n", isTentative ? "a\nb\nC\n" : "A\nb\nC\n"])
  }
}
