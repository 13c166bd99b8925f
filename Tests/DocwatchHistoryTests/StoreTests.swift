import Docwatch
import Foundation
import TestSupport
import Testing

extension HistoryStore {
  /// Records a version from so many seconds ago. Nil is a deletion.
  func see(
    _ text: String?, at path: BytePath = "f", ago: Double,
    origin: DocumentVersion.Origin = .external,
    from source: BytePath? = nil
  ) throws {
    var observation = ObservedVersion(
      path, text.map { .content(Data($0.utf8)) } ?? .nothing, stamp: nil)
    (observation.timestamp, observation.origin, observation.source) = (
      Timestamp(Date() - ago), origin, source
    )
    try write { try $0.record(observation) }
  }

  /// Oldest first.
  func log(_ path: BytePath = "f") throws -> [DocumentVersion] {
    try read { try $0.log(ofFile: path) }.reversed()
  }

  func texts(_ path: BytePath = "f") throws -> [String] {
    try log(path).filter(\.hasContent).map { version in
      String(decoding: try read { try $0.content(of: version) }, as: UTF8.self)
    }
  }
}

struct StoreTests {
  private let sandbox: Sandbox
  private let store: HistoryStore
  private let day: Double = 86400

  init() throws {
    sandbox = try Sandbox()
    store = try sandbox.store()
  }

  @Test func observationsInAnyOrderGiveEachVersionOnce() throws {
    var random = SeededRandom()
    for round in 0..<rounds(20) {
      let path: BytePath = "f\(round)"
      let steps = (0..<6).flatMap {
        [($0, DocumentVersion.Origin.app), ($0, .external), ($0, .external)]
      }
      for (step, origin) in steps.shuffled(using: &random) {
        try store.see("text \(step)", at: path, ago: Double(100 - step), origin: origin)
      }
      let log = try store.log(path)
      #expect(try store.texts(path) == (0..<6).map { "text \($0)" })
      #expect(log.allSatisfy { $0.origin == .app && !$0.isOverwritten })
      #expect(log.map(\.parent) == [nil] + log.dropLast().map(\.id))
    }
  }

  /// As Syncthing does with a file that it delivers.
  @Test func aTimeThatIsSetRightAfterASaveCountsAsItsOwn() throws {
    let (now, earlier) = (Timestamp.now, Timestamp.now - .seconds(60))
    for modified in [now, earlier] {
      let stamp = FileStamp(
        identity: Fingerprint(words: 1), size: 1, modified: modified, changed: now)
      var observation = ObservedVersion("f", .content(Data("x".utf8)), stamp: stamp)
      if modified == earlier { observation.timestamp = now + .milliseconds(1) }
      try store.write { try $0.record(observation) }
    }
    #expect(try store.log().map(\.writtenAt) == [earlier])
  }

  @Test func aReturnToEarlierContentIsAVersion() throws {
    for (step, text) in ["a", "b", "a", ""].enumerated() {
      try store.see(text, ago: Double(9 - step), origin: .app)
    }
    #expect(try store.texts() == ["a", "b", "a", ""])
  }

  @Test func aLogFollowsRenamesAndLeavesOutTheOldNamesLaterFile() throws {
    try store.see("one", at: "a", ago: 9)
    try store.see("one", at: "b", ago: 8, from: "a")
    try store.see("one", at: "b", ago: 8, from: "a")
    try store.see("other", at: "a", ago: 7)
    try store.see("two", at: "c", ago: 6, from: "b")
    try store.see(nil, at: "c", ago: 5)
    let log = try store.log("c")
    #expect(
      log.map { "\($0.event) \($0.path)" } == ["found a", "renamed b", "renamed c", "deleted c"])
    #expect(log.map(\.parent) == [nil] + log.dropLast().map(\.id))
    #expect(try store.texts("c") == ["one", "one", "two"])
  }

  @Test(arguments: [
    (["a\nb\n", "a\nb\nours\n", "theirs\na\nb\n"], true),
    (["a\nb\n", "a\nb\nours\n", "a\nb\n"], true),
    ([#"{"a":1,"b":1}"#, #"{"a":2,"b":1}"#, #"{"a":1,"b":2}"#], true),
    (["a\n", "a\none\n", "a\none\ntwo x\n", "a\none\ntwo\n", "stale\na\n"], true),
    (["a\nb\n", "a\nb\nours\n", "theirs\na\nb\nours\n"], false),
    (["x = 5\n", "x = 100000\n", "x = 7\n"], false),
    (["list\n", "list\nTODO buy milk today\n", "list\nDONE buy milk today\n"], false),
  ])
  func anOverwriteIsFlagged(texts: [String], isFlagged: Bool) throws {
    for (step, text) in texts.enumerated() {
      try store.see(
        text, ago: Double(20 - step), origin: step == texts.count - 1 ? .external : .app)
    }
    let log = try store.log()
    #expect(log.filter(\.isOverwritten).map(\.id) == (isFlagged ? [log[log.count - 2].id] : []))
    if isFlagged { #expect(log[log.count - 2].staleBase == log[0].number) }
  }

  @Test func anOverwriteIsToldFromAnEditAmongScatteredChanges() throws {
    var random = SeededRandom()
    func edited(_ lines: [String], times: Int) -> [String] {
      var lines = lines
      for _ in 0..<times { lines.insert("new \(random.next())\n", at: random.below(lines.count)) }
      return lines
    }
    let base = (0..<2000).map { "        line \($0 % 7) \(random.next())\n" }
    let ours = edited(base, times: 1)
    for (path, start) in [("stale", base), ("fresh", ours)] as [(BytePath, [String])] {
      for (step, lines) in [base, ours, edited(start, times: 20)].enumerated() {
        try store.see(lines.joined(), at: path, ago: Double(9 - step))
      }
      #expect(try store.log(path).map(\.isOverwritten) == [false, path == "stale", false])
    }
  }

  @Test func limitsBeyondReasonAreClamped() throws {
    store.record.limits = HistoryLimits(age: .seconds(1e20), size: .min, fileSize: .max)
    try store.see("one", ago: 9)
    try store.tidy()
    #expect(try sandbox.store().record.limits == store.record.limits && store.texts() == ["one"])
  }

  @Test func anOverwriteIsFlaggedWhenTheLostVersionIsReportedLast() throws {
    try store.see("a\nb\n", ago: 9)
    try store.see("theirs\na\nb\n", ago: 7)
    try store.see("a\nb\nours\n", ago: 8, origin: .app)
    #expect(try store.log().map(\.isOverwritten) == [false, true, false])
  }

  @Test func ageCountsFromReplacementAndSparesTheNewest() throws {
    try store.see("expired", ago: 90 * day)
    try store.see("old but current until today", ago: 60 * day)
    try store.see("new", ago: 60)
    try store.see("untouched", at: "g", ago: 400 * day)
    try store.see("first", at: "gone", ago: 300 * day)
    try store.see("last", at: "gone", ago: 200 * day)
    try store.see(nil, at: "gone", ago: 100 * day)
    try store.tidy()
    #expect(try store.texts() == ["old but current until today", "new"])
    #expect(try store.texts("g") == ["untouched"])
    #expect(try store.texts("gone") == ["last"])
  }

  @Test func oldVersionsAreThinnedAndTheRestStayWhole() throws {
    var random = SeededRandom()
    var lines = (0..<300).map { _ in "\(random.next())\n" }
    var written: [String] = []
    for step in (0..<12 * 48).reversed() {
      // No text is ever taken out, so that thinning has none to spare.
      lines.insert("\(random.next())\n", at: random.below(lines.count))
      written.append(lines.joined())
      try store.see(lines.joined(), ago: Double(step) * 1800, origin: .app)
    }
    try store.tidy()
    let (log, texts) = (try store.log(), try store.texts())
    func count(days: Range<Double>) -> Int {
      log.count { days.contains(-$0.time.timeIntervalSinceNow / day) }
    }
    #expect(texts.suffix(48) == written.suffix(48))
    #expect((119...121).contains(count(days: 1.5..<6.5)))
    #expect((3...5).contains(count(days: 7.5..<11.5)))
    #expect(texts == written.filter(Set(texts).contains))
    #expect(try store.check() == [])
  }

  @Test func theSizeLimitDropsTheOldestFirst() throws {
    var random = SeededRandom()
    store.record.limits.size = 1_000_000
    let texts = (0..<40).map { _ in (0..<5000).map { _ in "\(random.next())" }.joined() }
    for (step, text) in texts.enumerated() {
      try store.see(text, ago: Double(100 - step), origin: .app)
      try store.tidyIfDue()
    }
    let kept = try store.texts()
    #expect(kept.count > 10 && kept == texts.suffix(kept.count))
    try store.write { _ in }
    _ = try store.forget("nothing")
    #expect(store.sizeOnDisk < 1_050_000)
  }

  @Test func smallEditsOfALargeFileCostLittle() throws {
    var random = SeededRandom()
    var lines = (0..<10000).map { _ in "\(random.next())\n" }
    try store.see(lines.joined(), ago: 100)
    _ = try store.forget("nothing")
    let before = store.sizeOnDisk
    for step in 0..<50 {
      lines[random.below(lines.count)] = "edit \(step)\n"
      try store.see(lines.joined(), ago: Double(99 - step), origin: .app)
    }
    _ = try store.forget("nothing")
    #expect(store.sizeOnDisk - before < 50 * 3000)
    #expect(try store.texts().last == lines.joined())
  }

  @Test func changesComeInPagesAndEachFileOnce() throws {
    for name in ["a", "b", "c"] as [BytePath] { try store.see("1", at: name, ago: 9) }
    let start = try store.read { try $0.changes(since: "now", limit: 9) }.cursor
    for step in 2...4 { try store.see("\(step)", at: "a", ago: Double(9 - step)) }
    try store.see(nil, at: "b", ago: 3)
    try store.see("new", at: "d", ago: 2)
    var (cursor, seen) = (start, [String]())
    for hasMore in [true, false] {
      let page = try store.read { try $0.changes(since: cursor, limit: 2) }
      #expect(page.hasMore == hasMore)
      (cursor, seen) = (page.cursor, seen + page.changes.map { "\($0.event) \($0.version.path)" })
    }
    #expect(seen == ["modified a", "deleted b", "created d"])
    #expect(try store.read { try $0.changes(since: cursor, limit: 2) }.changes.isEmpty)
  }

  /// The fixture was written by the first release, and must never be written again.
  @Test func aStoreOfFormat1Opens() async throws {
    let store = try await sandbox.storeOfFormat1()
    #expect(store.record.isRegistered && store.record.limits.age == .seconds(36500 * 86400))
    #expect(try store.check() == [])
    let body = (1...200).map { "line \($0)\n" }.joined()
    #expect(
      try store.texts("done/note.md") == [
        body, body + "ours\n", "theirs\n" + body, "theirs\n" + body,
      ])
    #expect(try store.log("done/note.md").map(\.isOverwritten) == [false, true, false, false])
    #expect(try store.texts("gone.json") == ["{}\n", "{\n  \"a\": 1\n}\n"])
    #expect(
      try store.log("gone.json").map { "\($0.event) \($0.origin)" } == [
        "found external", "modified app", "deleted external",
      ])
    #expect(try store.log(BytePath([0x62, 0xFF])).map(\.size) == [20000])
  }
}
