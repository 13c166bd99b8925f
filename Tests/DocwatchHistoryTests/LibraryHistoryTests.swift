import Docwatch
import Foundation
import TestSupport
import Testing

struct LibraryHistoryTests {
  private let sandbox: Sandbox
  private let warnings: Recorder<DocwatchError> = Recorder()

  init() throws {
    sandbox = try Sandbox()
  }

  private func open() throws -> (container: DocumentContainer, document: DocumentHandle<String>) {
    let container = try sandbox.patientContainer {
      ($0.history, $0.onWarning) = (.on(), warnings.add)
    }
    return (container, try container.open("f", default: ""))
  }

  @Test func recoverable() async throws {
    try sandbox.write("one\r\n", to: "w/f")
    let (container, document) = try open()
    document.value += "two\n"
    try await document.save()
    document.value += "three\n"
    try await sandbox.run(#"sed -i '1i zero' w/f"#)
    try await document.save()
    let versions = Array(try await document.versions().reversed())
    #expect(versions.map(\.origin) == [.external, .app, .external, .merge])
    #expect(versions.map { $0.app != nil } == [false, true, false, true])
    #expect(try await document.value(of: versions[1]) == "one\ntwo\n")

    document.value += "unsaved\n"
    try await document.restore(versions[0])
    #expect(sandbox.read("w/f") == "one\r\n")
    #expect(document.value == "one\n")
    let later = try await document.versions()
    #expect(later.count == 6 && later[0].origin == .restore)
    #expect(try await document.value(of: later[1]).hasSuffix("unsaved\n"))
    try await container.close()
    #expect(warnings.all == [])
  }

  @Test func aStaleWritersOverwriteIsShownAndRescued() async throws {
    try sandbox.write("a\nb\n", to: "w/f")
    let (container, document) = try open()
    let heard = Recorder<Int>()
    let token = document.observe { _ in heard.add(document.overwritten.count) }
    defer { token.cancel() }
    document.value += "ours\n"
    try await document.save()
    try sandbox.write("theirs\na\nb\n", to: "w/f")
    try await eventually { heard.all.contains(1) }
    try await document.rescue(try #require(document.overwritten.first))
    #expect(sandbox.read("w/f") == "theirs\na\nb\nours\n")
    #expect(document.overwritten == [])
    #expect(try await document.versions().allSatisfy { !$0.isOverwritten })
    try await container.close()
  }

  @Test func theCommandLinesDismissalReachesTheOpenDocument() async throws {
    try sandbox.write("a\n", to: "w/f")
    let (container, document) = try open()
    document.value += "ours\n"
    try await document.save()
    try sandbox.write("a\n", to: "w/f")
    try await eventually { document.overwritten.count == 1 }
    try await sandbox.run("docwatch -C w rescue f --dismiss")
    try await eventually { document.overwritten.isEmpty }
    #expect(sandbox.read("w/f") == "a\n")
    try await container.close()
  }

  @Test func aRestoreReplacesNothingThatHistoryCannotKeep() async throws {
    let container = try sandbox.patientContainer { $0.history = .on(HistoryLimits(fileSize: 5)) }
    let document = try container.open("f", default: "")
    for text in ["small", "too large"] { try await document.transact { $0 = text } }
    let first = try #require(await document.versions().last)
    let error = await #expect(throws: DocwatchError.self) { try await document.restore(first) }
    #expect(error?.code == .tooLarge && sandbox.read("w/f") == "too large")
    try await container.close()
  }

  @Test func aRestoreOfAnIgnoredDocumentKeepsWhatItReplaces() async throws {
    let (container, document) = try open()
    try await document.transact { $0 = "one" }
    let first = try #require(await document.versions().last)
    try sandbox.write("f\n", to: "w/.docwatchignore")
    try await document.transact { $0 = "two" }
    try await document.restore(first)
    #expect(try sandbox.store().texts() == ["one", "two", "one"])
    try await container.close()
  }

  @Test func anotherDocumentsVersionIsRefused() async throws {
    let (container, document) = try open()
    for (step, text) in ["a\n", "a\nours\n", "theirs\na\n"].enumerated() {
      try sandbox.store().see(text, at: "g", ago: Double(9 - step))
    }
    let foreign = try sandbox.store().log("g")[1]
    for use in [document.restore, document.rescue, document.dismiss] {
      let error = await #expect(throws: DocwatchError.self) { try await use(foreign) }
      #expect(error?.code == .notFound)
    }
    #expect(try sandbox.store().log("g")[1].isOverwritten && sandbox.names() == [])
    try await container.close()
  }

  @Test func aPlainFolderHasNoHistoryUntilItIsRegistered() async throws {
    let container = try sandbox.container()
    let document = try container.open("f", default: "")
    try await document.transact { $0 = "secret" }
    let error = await #expect(throws: DocwatchError.self) { try await document.versions() }
    #expect(error?.code == .noHistory)
    #expect(sandbox.names(in: "home/.local/state/docwatch") == ["apps"])
    try await sandbox.run("docwatch add w")
    try await document.transact { $0 = "public" }
    #expect(try await document.versions().map(\.origin) == [.app, .external])
    try await container.close()
  }

  @Test func anAppsContainerIsRecordedUpToItsExit() async throws {
    let app = try sandbox.start("exec DocwatchProbe")
    try await app.ask("app org.example.Notes", "set one", "save", "set two")
    try await app.finish()
    let log: [LoggedVersion] = try await sandbox.lines(
      "docwatch --app org.example.Notes log --json")
    #expect(
      log.map { "\($0.event) \($0.app ?? "")" } == [
        "modified org.example.Notes", "created org.example.Notes",
      ])
    #expect(try await sandbox.run("find home/.local/state/docwatch -perm /077") == "")
  }

  @Test func anIgnoredDocumentIsNotRecorded() async throws {
    try sandbox.write("f\n", to: "w/.docwatchignore")
    let (container, document) = try open()
    try await document.transact { $0 = "secret" }
    #expect(try await document.versions() == [])
    try await container.close()
  }

  @Test func aLockedHistoryHoldsUpNoSaveAndCatchesUp() async throws {
    let (container, document) = try open()
    try await document.transact { $0 = "one" }
    _ = try await document.versions()
    let holder = try sandbox.start("exec sqlite3 \(try sandbox.store().folder.text)/history.sqlite")
    try await holder.ask("BEGIN IMMEDIATE; SELECT 'locked';")
    for text in ["two", "three"] { try await document.transact { $0 = text } }
    #expect(sandbox.read("w/f") == "three" && warnings.all == [])
    try await eventually { warnings.all.map(\.code) == [.busy] }
    try await holder.finish()
    try await eventually { try sandbox.store().texts() == ["one", "two", "three"] }
    try await container.close()
  }

  @Test func aDamagedHistoryIsSetAside() async throws {
    let store = try sandbox.store()
    try await sandbox.run(
      "mkdir -p \(store.folder.text); seq 9999 > \(store.folder.text)/history.sqlite")
    let (container, document) = try open()
    try await document.transact { $0 = "one" }
    #expect(try await document.versions().count == 1)
    try await eventually { warnings.all.map(\.code) == [.damaged] }
    try await sandbox.run(
      "seq 9999 | cmp - \(try #require(store.damagedStores.first).text)/history.sqlite")
    try await container.close()
  }

  @Test func aFullHistoryFailsNoSave() async throws {
    let mount = "mkdir -p home/.local/state; mount -t tmpfs -o size=16k none home/.local/state"
    let app = try sandbox.probe("\(Sandbox.isolated) sh -c '\(mount); exec \"$0\"'")
    #expect(try await app.ask("app notes", "set one", "save", "status") == "saved")
    try await eventually {
      try await app.ask("warnings").contains("Documents are saved all the same")
    }
    #expect(try await app.finish().status == 0)
    #expect(sandbox.read("w/f") == "one")
  }
}
