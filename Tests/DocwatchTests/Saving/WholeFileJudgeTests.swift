import Docwatch
import DocwatchStorage
import Foundation
import Testing

struct WholeFileJudgeTests {
  private var judge: WholeFileJudge = WholeFileJudge(WatchOptions().limits, lastLook: .present)

  /// What a reader that had `a` is shown: nil while it waits, and `whole` for a finished file.
  private mutating func look(
    at milliseconds: Int, _ text: String, writer: WriterPresence = .present, file: UInt64 = 1
  ) -> String? {
    let content = Data(text.utf8)
    let stamp = FileStamp(
      identity: Fingerprint(value: file), size: content.count, modified: .distantPast,
      changed: .distantPast)
    let reading = Reading(content: content, writer: writer, stamp: stamp, age: .zero)
    let now = Instant.zero + .milliseconds(milliseconds)
    return switch judge.judge(reading, after: Data("a\n".utf8), hasLines: true, now: now) {
    case .whole: "whole"
    case .wait: nil
    case .overdue(let file): String(decoding: file.showable, as: UTF8.self)
    }
  }

  @Test mutating func aLoggerIsWaitedForOnceAndEachHalfLineOnce() {
    #expect(look(at: 0, "a\nb\n") == nil)
    #expect(look(at: 4999, "a\nb\n") == nil)
    #expect(look(at: 5000, "a\nb\nc\nd") == "a\nb\nc\n")
    #expect(look(at: 9999, "a\nb\nc\nde") == "a\nb\nc\n")
    #expect(look(at: 10000, "a\nb\nc\nde") == "a\nb\nc\nde")
    #expect(look(at: 10001, "a\nb\nc\nde", writer: .absent) == "whole")
    #expect(judge.isAtRest)
  }

  @Test mutating func aRewriteIsWaitedForAfreshThoughItComesToLookLikeGrowth() {
    #expect(look(at: 0, "a\nb\n") == nil)
    #expect(look(at: 4000, "") == nil)
    #expect(look(at: 5000, "a\nx\n") == "a\n")
    #expect(look(at: 9000, "a\nx\n") == "a\nx\n")
  }

  @Test mutating func aProgramThatRewritesWithoutEndIsStillShown() {
    let shown = (0...20).compactMap { look(at: 1000 * $0, "\($0)\n") }.filter { $0 != "a\n" }
    #expect(shown == ["5\n", "11\n", "17\n"])
  }

  @Test mutating func aFileThatTakesAnOverdueOnesPlaceIsWaitedForAfresh() {
    #expect(look(at: 0, "a\nb\n") == nil)
    #expect(look(at: 5000, "a\nb\n") == "a\nb\n")
    #expect(look(at: 5001, "half\n", file: 2) == nil)
  }

  @Test mutating func withoutLeasesAFileThatIsReplacedWithoutPauseIsTakenInTheEnd() {
    let verdicts = (0...101).map {
      look(at: 50 * $0, "\($0)\n", writer: .unknown, file: UInt64($0))
    }
    #expect(verdicts == Array(repeating: nil, count: 101) + ["whole"])
  }

  @Test mutating func withoutLeasesOneReplacementAfterALongWriterIsStillWaitedFor() {
    #expect(look(at: 0, "a\nb\n", writer: .unknown, file: 1) == nil)
    #expect(look(at: 5700, "half\n", writer: .unknown, file: 2) == nil)
  }
}
