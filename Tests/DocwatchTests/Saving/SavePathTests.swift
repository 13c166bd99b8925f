import Docwatch
import DocwatchStorage
import Foundation
import TestSupport
import Testing

/// Stops one real save at its first system call, then at its second, and so on, to fail the call,
/// to let another program in, or to crash.
struct SavePathTests {
  enum Start: CaseIterable {
    case plain, missing, hardLinked, conflicting
  }

  /// One document on real files, driven by hand on the test's own thread.
  private final class Rig {
    static let old: String = "one\ntwo\n"
    static let mine: String = "mine\ntwo\nand more\n"

    let sandbox: Sandbox
    let memory: Memory<String>
    private let reconciler: Reconciler<String>
    private let time: ManualScheduler = ManualScheduler()

    init(reopening sandbox: Sandbox) {
      self.sandbox = sandbox
      let codec = Codec(format: .text, default: "")
      let path = BytePath(sandbox.path("w/f"))
      let settings = FileStorage.Settings(
        sizeLimit: 1000, stateFolder: nil, keepsConflictsInState: false, privateFolder: nil)
      memory = Memory("", codec: codec)
      reconciler = Reconciler(
        path: path, memory: memory, storage: FileStorage(path: path, settings: settings),
        from: RestingFile(),
        context: PassContext(limits: WatchOptions().limits, clock: time) { Issue.record($0) })
      reconciler.takeOver(
        leftovers: Set(sandbox.names().map { BytePath($0) }.filter { TemporaryName($0) != nil }))
      _ = reconciler.pass(PassRequest())
    }

    convenience init(_ start: Start) throws {
      let sandbox = try Sandbox()
      if start != .missing { try sandbox.write(Self.old, to: "w/f") }
      chmod(sandbox.path("w/f"), 0o600)
      if start == .hardLinked { link(sandbox.path("w/f"), sandbox.path("other")) }
      self.init(reopening: sandbox)
      memory.editing { _ = memory.set(Self.mine) }
      if start == .conflicting { try sandbox.write("theirs\ntwo\n", to: "w/f") }
    }

    /// Makes one pass, in which `act` runs before each system call. Returns how many there were.
    func save(_ act: @escaping @Sendable (_ index: Int, _ call: String) -> SystemError?)
      -> (calls: Int, outcome: PassOutcome)
    {
      let count = Guarded(0)
      let interceptor: @Sendable (String) -> SystemError? = { call in
        let index = count.withLock { count in
          count += 1
          return count - 1
        }
        return SystemCalls.$interceptor.withValue(nil) { act(index, call) }
      }
      let outcome = SystemCalls.$interceptor.withValue(interceptor) {
        reconciler.pass(PassRequest(.saved, isUrgent: true))
      }
      return (count.withLock { $0 }, outcome)
    }

    func finish() throws {
      for _ in 0..<20 {
        let outcome = reconciler.pass(PassRequest(.finished, isUrgent: true))
        if outcome.reaches(.finished) { return }
        try #require(outcome.failure == nil)
        time.sleep(for: .seconds(1))
      }
      Issue.record("The save does not come to an end.")
    }

    /// The content of everything but the document that people can see.
    var copies: [String?] {
      sandbox.names().filter { $0.contains(".conflict-") }.map { sandbox.read("w/\($0)") }
    }
  }

  private func callCount(_ start: Start) throws -> Int {
    let count = try Rig(start).save { _, _ in nil }.calls
    #expect(count > 8)
    return count
  }

  @Test(arguments: Start.allCases, [EIO, ENOSPC, EMFILE])
  func noLostEditWhicheverCallFails(start: Start, number: Int32) throws {
    for failing in 0..<(try callCount(start)) {
      let rig = try Rig(start)
      let before = rig.sandbox.read("w/f")
      let outcome = rig.save { index, _ in index == failing ? SystemError(number) : nil }.outcome
      let after = rig.sandbox.read("w/f")
      #expect(after == Rig.mine || (after == before && !outcome.isSaved), "call \(failing)")
      #expect(rig.memory.value == Rig.mine)
      if outcome.failure != nil { #expect(rig.memory.error != nil && outcome.retryAt != nil) }

      try rig.finish()
      #expect(rig.sandbox.read("w/f") == Rig.mine, "call \(failing)")
      #expect(Set(rig.copies) == (start == .conflicting ? [before] : []), "call \(failing)")
      #expect(Rig(reopening: rig.sandbox).memory.error == nil)
    }
  }

  static let intruders: [String: @Sendable (_ path: String) throws -> Void] = [
    "append": { path in
      let file = Descriptor(owning: open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0o600))
      try file.write(Data("theirs\n".utf8))
    },
    "rewrite": { path in try edited(path).write(to: URL(fileURLWithPath: path)) },
    "rename": { path in try edited(path).write(to: URL(fileURLWithPath: path), options: .atomic) },
  ]

  private static func edited(_ path: String) -> Data {
    let text = (try? String(contentsOfFile: path, encoding: .utf8)) ?? "two\n"
    return Data(text.replacing("two", with: "two\ntheirs").utf8)
  }

  @Test(arguments: [Start.plain, .missing], intruders.keys.sorted())
  func noLostEditWheneverAnotherProgramWrites(start: Start, intruder: String) throws {
    let intrude = try #require(Self.intruders[intruder])
    for moment in 0..<(try callCount(start)) {
      let rig = try Rig(start)
      let path = rig.sandbox.path("w/f")
      _ = rig.save { index, _ in
        if index == moment { #expect(throws: Never.self) { try intrude(path) } }
        return nil
      }
      try rig.finish()
      let lines = Set(try #require(rig.sandbox.read("w/f")).split(separator: "\n"))
      #expect(lines == ["mine", "two", "and more", "theirs"], "call \(moment)")
      #expect(rig.sandbox.names() == ["f"], "call \(moment)")
    }
  }

  @Test func noLostEditFromAWriterThatOpensTheOldFileLate() throws {
    let rig = try Rig(.plain)
    let found = try Descriptor(BytePath(rig.sandbox.path("w/f")), to: .pin)
    #expect(rig.save { _, _ in nil }.outcome.isSaved)
    #expect(rig.sandbox.names() == ["f"])
    try Descriptor(found.path, to: .append).write(Data("late\n".utf8))
    try rig.finish()
    #expect(rig.sandbox.read("w/f") == Rig.mine + "late\n")
  }

  /// From the crash on, no call has any effect. Just before the exchange, somebody edits the file.
  @Test(arguments: [Start.plain, .missing, .hardLinked], [false, true])
  func wholeWritesWhereverItCrashes(start: Start, isEdited: Bool) throws {
    for moment in 0..<(try callCount(start) + 10) {
      var rig: Rig? = try Rig(start)
      let sandbox = try #require(rig).sandbox
      let edits = Recorder<Bool>()
      _ = rig?.save { index, call in
        if index >= moment { return SystemError(EIO) }
        guard isEdited, call == "exchange", edits.all.isEmpty else { return nil }
        edits.add((try? sandbox.write("one\ntwo\ntheirs\n", to: "w/f")) != nil)
        return nil
      }
      rig = nil
      let reopened = Rig(reopening: sandbox)
      let versions = [sandbox.read("w/f")] + reopened.copies
      #expect(sandbox.names().allSatisfy { !$0.hasPrefix(".") }, "call \(moment)")
      if edits.all == [true] {
        #expect(versions.contains { $0?.contains("theirs") == true }, "call \(moment)")
      } else if start == .hardLinked, versions.count == 2 {
        #expect(versions[1] == Rig.mine, "call \(moment)")
      } else {
        #expect(
          [[start == .missing ? nil : Rig.old], [Rig.mine]].contains(versions), "call \(moment)")
      }
    }
  }

  @Test func durableTheContentAndThenTheFolderAreSynced() throws {
    let calls = Recorder<String>()
    _ = try Rig(.plain).save { _, call in
      if ["write", "fsync", "exchange", "unlink"].contains(call) { calls.add(call) }
      return nil
    }
    #expect(calls.all == ["write", "fsync", "exchange", "fsync", "unlink"])
  }

  @Test func aSharedSyncOfTheFolderBeginsAfterEachChangeThatItServes() throws {
    let sandbox = try Sandbox()
    let folder = BytePath(sandbox.root)
    let calls = Recorder<String>()
    DispatchQueue.concurrentPerform(iterations: 200) { number in
      let record: @Sendable (String) -> SystemError? = { call in
        if call == "unlink" { calls.add("\(number)") }
        if call == "fsync" { calls.add(call) }
        return nil
      }
      let removal = SystemCalls.$interceptor.withValue(record) {
        Result { try folder.appending("\(number)").remove() }
      }
      #expect(throws: Never.self) { try removal.get() }
      #expect(calls.all.drop { $0 != "\(number)" }.contains("fsync"))
    }
    withExtendedLifetime(sandbox) {}
  }

  @Test func aTemporaryFileIsNeverMoreReadableThanItsDocument() throws {
    let rig = try Rig(.conflicting)
    let modes = Recorder<mode_t>()
    _ = rig.save { [sandbox = rig.sandbox] _, _ in
      for name in sandbox.names() where name != "f" {
        var status = stat()
        stat(sandbox.path("w/\(name)"), &status)
        modes.add(status.st_mode & 0o777)
      }
      return nil
    }
    #expect(Set(modes.all) == [0o600])
  }
}
