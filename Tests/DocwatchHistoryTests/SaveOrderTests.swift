import DocwatchEngine
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import Foundation
import TestSupport
import Testing

struct SaveOrderTests {
  /// Sync takes the version before a save for its parent.
  @Test(arguments: [
    ("exchange", false, ["a b c", "a b C", "A b c", "A b C"]),
    ("exchange", true, ["a b c", "a b C", "A b c", "a b C"]),
    ("fsync", false, ["a b c", "a b C", "A b C"]),
    ("fsync", true, ["a b c", "a b C"]),
  ])
  func aVersionThatArrivesDuringASaveComesBeforeIt(
    call: String, isTentative: Bool, expected: [String]
  ) throws {
    let sandbox = try Sandbox()
    try sandbox.write("a b c", to: "w/f")
    try sandbox.write("a b C", to: "theirs")
    let intrude: @Sendable (String) -> SystemError? = { name in
      if name == call { rename(sandbox.path("theirs"), sandbox.path("w/f")) }
      return nil
    }
    let mine = Data("A b c".utf8)
    var observations: [ObservedVersion] = []
    var save = SafeSave(BytePath(sandbox.path("w/f")), in: DiskStore())
    save.givesWay = isTentative
    let result = try SystemCalls.$interceptor.withValue(intrude) {
      try save.run(telling: { if case .version(let version) = $0 { observations.append(version) } })
      { _ in mine }
    }
    #expect(result == .merged)
    let store = try sandbox.store()
    try store.write { transaction in
      // The daemon can be first with the last of them.
      for var observation in observations.suffix(1) + observations {
        observation.path = "f"
        try transaction.record(observation)
      }
    }
    let contents = try store.read { transaction in
      try transaction.timeline(of: "f", from: .distantPast).map {
        String(decoding: try transaction.content(of: $0), as: UTF8.self)
      }
    }
    #expect(contents == expected)
  }
}
