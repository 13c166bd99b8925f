import Docwatch
import DocwatchStorage
import Foundation
import TestSupport
import Testing

struct SimulationTests {
  private let disk: SimulatedDisk = SimulatedDisk()

  private func set(_ text: String, in core: DocumentCore<String>) {
    core.memory.editing { core.set(text) }
  }

  @Test func aBurstIsSavedOnceAfterTheQuietPeriod() {
    let core = disk.open()
    for number in 0..<10_000 { set("\(number)", in: core) }
    disk.time.advance(by: .milliseconds(199))
    #expect((disk.writeCount, core.memory.status) == (0, .dirty))
    disk.time.advance(by: .milliseconds(1))
    #expect((disk.writeCount, disk.text, core.memory.status) == (1, "9999", .saved))
    disk.time.advance(by: .seconds(10))
    #expect(disk.writeCount == 1 && disk.time.isIdle && core.isIdle)
  }

  @Test(arguments: [
    (ContainerOptions(), 5), (ContainerOptions(maximumDelay: .seconds(1)), 10),
    (ContainerOptions(debounce: .milliseconds(50)), 100),
  ])
  func constantTypingIsSavedAtTheMaximumDelay(options: ContainerOptions, writes: Int) {
    let core = disk.open(options: options)
    for number in 0..<100 {
      set("\(number)", in: core)
      disk.time.advance(by: .milliseconds(100))
    }
    #expect(disk.writeCount == writes)
  }

  @Test func aDocumentIsHeldForEachEditAndLetGoAfterEachSave() {
    let core = disk.open()
    for text in ["first", "second"] {
      set(text, in: core)
      #expect(core.isHeld)
      disk.time.advance(by: .seconds(10))
      #expect((disk.text, core.isHeld) == (text, false))
    }
  }

  @Test func aSetDoesNoIOAndAnEqualValueCausesNoWrite() {
    disk.live = .init(Data("same".utf8))
    let core = disk.open()
    var operations = 0
    disk.beforeOperation = { operations += 1 }
    for text in ["same", "other", "same"] { set(text, in: core) }
    #expect(operations == 0)
    disk.time.advance(by: .seconds(10))
    #expect((disk.writeCount, core.memory.status) == (0, .saved))
  }

  @Test(arguments: [false, true])
  func aSetOrARevertDuringASaveLeavesItDirty(reverts: Bool) {
    disk.live = .init(Data("old".utf8))
    let core = disk.open()
    set("first", in: core)
    var operations = 0
    disk.beforeOperation = {
      operations += 1
      guard operations == 3 else { return }
      if reverts { core.memory.revert() } else { set("second", in: core) }
    }
    disk.time.advance(by: .milliseconds(200))
    #expect((disk.text, core.memory.status) == ("first", .dirty))
    core.saveSoon()
    disk.time.advance(by: .zero)
    #expect((disk.text, core.memory.status) == (reverts ? "old" : "second", .saved))
  }

  @Test func wholeReadsOfAnOpenFileEndAtALineUntilTheBound() {
    let log = SimulatedDisk.Inode(Data())
    disk.live = log
    let core = disk.open()
    log.writers = 1
    func write(_ text: String, thenWait milliseconds: Int) -> String {
      log.content += Data(text.utf8)
      disk.hint(.working)
      disk.time.advance(by: .milliseconds(milliseconds))
      return core.memory.value
    }
    #expect(write("one", thenWait: 4999) == "")
    #expect(write("", thenWait: 1) == "one")
    #expect(write("\ntwo\nthr", thenWait: 5000) == "one\ntwo\n")
    #expect(write("ee", thenWait: 100) == "one\ntwo\nthree")
  }

  @Test(arguments: ["old\n", ""])
  func wholeReadsARewriteStraightAfterALoggerIsWaitedForAfresh(old: String) {
    let file = SimulatedDisk.Inode(Data(old.utf8))
    disk.live = file
    let core = disk.open()
    file.writers = 1
    file.content += Data("log\n".utf8)
    disk.hint(.working)
    disk.time.advance(by: .milliseconds(4999))
    disk.isAppendOnly = false
    file.content = Data("half\n".utf8)
    disk.time.advance(by: .seconds(1))
    #expect(core.memory.value == old)
    disk.time.advance(by: .milliseconds(4001))
    #expect(core.memory.value == "half\n")
  }

  @Test func withoutLeasesEventsTellWhenAFileIsWhole() {
    disk.hasLeases = false
    let core = disk.open()
    func save(_ text: String, _ writer: FileHint.Writer, thenWait milliseconds: Int) -> String {
      disk.live = .init(Data(text.utf8))
      disk.hint(writer)
      disk.time.advance(by: .milliseconds(milliseconds))
      return core.memory.value
    }
    for number in 0..<5 { #expect(save("\(number)", .done, thenWait: 20) == "\(number)") }
    #expect(save("half", .working, thenWait: 4000) == "4")
    #expect(save("whole", .done, thenWait: 20) == "whole")
  }

  @Test func handsOffAnUndecodableFileThatIsHeldOpen() {
    disk.live = .init(Data("old\n".utf8))
    let core = disk.open()
    set("mine\n", in: core)
    disk.live?.content = Data([0xFF])
    disk.live?.writers = 1
    disk.hint(.working)
    disk.time.advance(by: .seconds(60))
    #expect((disk.writeCount, core.memory.status) == (0, .unreadable))
  }

  @Test(arguments: ["mine\nfirst\n", "first\nmine\n"])
  func aSaveEndsThoughAnotherProgramWritesBeforeEveryStep(edit: String) {
    disk.live = .init(Data("first\n".utf8))
    let core = disk.open()
    var count = 0
    disk.beforeOperation = { [disk] in
      count += 1
      if count > 100 { throw SystemError(EIO) }
      disk.live?.content += Data("log \(count)\n".utf8)
    }
    let endings = Recorder<DocwatchError?>()
    set(edit, in: core)
    core.reach(.saved, then: endings.add)
    disk.time.advance(by: .zero)
    #expect(endings.all == [nil])
    let expected = ["first", "mine"] + (1...count).map { "log \($0)" }
    #expect(disk.text?.split(separator: "\n").map(String.init).sorted() == expected.sorted())
  }

  @Test func anEditThatWasSetAsideAndUndoneIsForgottenThoughTheFileIsBusy() {
    disk.live = .init(Data("old".utf8))
    let core = disk.open()
    set("edit", in: core)
    disk.beforeOperation = { throw SystemError(EIO) }
    core.reach(.secured) { _ in }
    disk.time.advance(by: .zero)
    #expect(disk.unsaved.count == 1)
    disk.beforeOperation = {}
    disk.live?.writers = 1
    set("old", in: core)
    disk.time.advance(by: .milliseconds(200))
    #expect(disk.unsaved.isEmpty)
  }

  @Test(arguments: [false, true])
  func anEditThatIsSetAsideAfterAFailedSyncKeepsItsRemovals(losesPower: Bool) {
    disk.live = .init(Data("a\n".utf8))
    let process = SimulatedProcess(on: disk)
    let first = process.open(format: .text, default: "")
    process.onEvent = { [unowned process] event in
      if case .wrote = event { process.beforeOperation = { throw SystemError(EIO) } }
    }
    set("a\nkept\nb\nremoved\n", in: first)
    disk.time.advance(by: .milliseconds(200))
    #expect((disk.text, first.isDirty) == ("a\nkept\nb\nremoved\n", true))
    set("a\nkept\nb\n", in: first)
    first.reach(.finished) { _ in }
    disk.time.advance(by: .zero)
    process.end()
    first.close()

    if losesPower { disk.live = .init(Data("a\n".utf8)) }
    let second = disk.open()
    disk.time.advance(by: .seconds(10))
    #expect((disk.text, second.memory.status) == ("a\nkept\nb\n", .saved))
    #expect(disk.unsaved.isEmpty)
  }

  @Test(arguments: ["", "new\n"])
  func anEditThatWasSetAsideKeepsItsBaseWhileTheFileIsAway(editOfTheDefault: String) {
    disk.live = .init(Data("a\nb\n".utf8))
    let process = SimulatedProcess(on: disk)
    let first = process.open(format: .text, default: "")
    set("a\nb\nmine\n", in: first)
    process.beforeOperation = { throw SystemError(EIO) }
    first.reach(.finished) { _ in }
    disk.time.advance(by: .zero)
    process.end()
    first.close()

    // The next run finds no file, and another program's save ends before it can create one.
    disk.live = nil
    let next = SimulatedProcess(on: disk)
    next.onEvent = { [disk] event in
      if case .read(nil) = event { disk.live = .init(Data("a\ntheirs\nb\n".utf8)) }
    }
    if !editOfTheDefault.isEmpty { next.beforeOperation = { throw SystemError(EIO) } }
    let second = next.open(format: .text, default: "")
    if !editOfTheDefault.isEmpty { set(editOfTheDefault, in: second) }
    next.beforeOperation = {}
    disk.hint(.done)
    disk.time.advance(by: .seconds(10))
    #expect(
      disk.text == editOfTheDefault + "a\ntheirs\nb\nmine\n" && second.memory.status == .saved)
  }

  @Test func withoutLeasesANewFileIsNotTakenForOneWhoseWriterIsOverdue() {
    disk.hasLeases = false
    disk.live = .init(Data("a\n".utf8))
    let process = SimulatedProcess(on: disk)
    let core = process.open(format: .text, default: "")
    for number in 0..<6 {
      disk.live?.content += Data("log \(number)\n".utf8)
      disk.hint(.working)
      disk.time.advance(by: .seconds(1))
    }
    var writes: [String] = []
    process.onEvent = { event in
      guard case .wrote(let content, _, _) = event else { return }
      writes.append(String(decoding: content, as: UTF8.self))
    }
    let text = core.memory.value
    disk.live = .init(Data("theirs\n\(text)".utf8))
    disk.hint(.done)
    set(text + "mine\n", in: core)
    core.reach(.saved) { _ in }
    disk.time.advance(by: .seconds(10))
    #expect(writes == ["theirs\n\(text)mine\n"])
  }

  @Test func finishingEndsWhileTheAppGoesOnEditing() {
    disk.live = .init(Data())
    let core = disk.open()
    let endings = Recorder<DocwatchError?>()
    set("before", in: core)
    core.reach(.finished, then: endings.add)
    for number in 0..<10 {
      disk.time.advance(by: .milliseconds(5))
      set("during \(number)", in: core)
    }
    #expect((endings.all, disk.text) == ([nil], "before"))
    disk.time.advance(by: .seconds(1))
    #expect(disk.text == "during 9")
  }

  @Test func durableRetriesBackOff() {
    let core = disk.open()
    set("edit", in: core)
    var attempts: [Instant] = []
    disk.beforeOperation = { [time = disk.time] in
      attempts.append(time.now)
      throw SystemError(EIO)
    }
    disk.time.advance(by: .seconds(100))
    let pauses = zip(attempts, attempts.dropFirst()).map { ($1 - $0) / .seconds(1) }
    #expect(pauses == [0.25, 0.5, 1, 2, 4, 8, 16, 30, 30])
    #expect(core.memory.status == .saveFailed)
    disk.beforeOperation = {}
    disk.time.advance(by: .seconds(30))
    #expect((disk.text, core.memory.status) == ("edit", .saved))
  }
}
