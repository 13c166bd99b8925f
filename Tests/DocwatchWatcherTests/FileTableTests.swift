import TestSupport
import Testing

@testable import DocwatchWatcher

struct FileTableTests {
  @Test(arguments: [1, 9, 600])
  func itAgreesWithADictionary(nameCount: Int) throws {
    var random = SeededRandom()
    let names = (0..<nameCount).map { BytePath(String(repeating: "é", count: $0 % 40) + "\($0)") }
    var table = FileTable(expecting: Array(names.prefix(4)))
    var model: [BytePath: FileStamp] = [:]
    let tally = Tally(expecting: ["insertion", "update", "removal"])
    for step in 0..<rounds(12_000) {
      // Filling and emptying in turn takes it through growth and compaction.
      let removes = random.below(10) < (step / 2000 % 2 == 0 ? 1 : 9)
      let stamp = FileStamp(
        identity: Fingerprint(words: 1), size: step, modified: .distantPast, changed: .distantFuture
      )
      let (name, other) = (random.pick(names), random.pick(names))
      tally.count("insertion", if: !removes && model[name] == nil)
      tally.count(removes ? "removal" : "update", if: model[name] != nil)
      table[name] = removes ? nil : stamp
      model[name] = removes ? nil : stamp
      try #require(table[name] == model[name] && table[other] == model[other])
      try #require(table.count == model.count)
      guard step % 100 == 0 else { continue }
      var visited: [BytePath: FileStamp] = [:]
      table.forEachFile { #expect(visited.updateValue($1, forKey: $0) == nil) }
      try #require(visited == model)
      let even = model.filter { $0.value.size % 2 == 0 }.keys
      try #require(table.names { $0.size % 2 == 0 }.sorted() == even.sorted())
    }
    try tally.requireEveryKind()
  }

  @Test func namesAreOrderedAndComparedByTheirBytes() {
    let names = [[], [1], [1, 0], [1, 0, 2], [1, 255], [2], [128]].map { BytePath($0 as [UInt8]) }
    for (first, left) in names.enumerated() {
      for (second, right) in names.enumerated() {
        #expect((left < right, left == right) == (first < second, first == second))
      }
    }
  }
}
