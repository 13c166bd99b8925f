import Docwatch
import DocwatchTesting
import TestSupport
import Testing

/// Files in memory in the place of those that are in no container.
struct StandInTests {
  private struct Config: Codable, Equatable {
    var port: Int = 80
    var name: String = ""
  }

  @Test func aReadOnlyHandle() throws {
    let files = InMemoryFiles(["/etc/myd.toml": "port = 1\nname = 'a'"])
    let config = try DocumentHandle<Config>(
      file: "/etc/myd.toml", format: .toml(), options: files.options)
    files.write("port = 2\nname = 'a'", to: "/etc/myd.toml")
    files.write("port = ", to: "/etc/myd.toml")
    #expect((config.value.port, config.status) == (2, .unreadable))
    #expect(throws: DocwatchError.self) {
      try DocumentHandle<String>(file: "/etc/passwd", options: files.options)
    }
  }

  @Test func aLayeredConfiguration() throws {
    let files = InMemoryFiles(["/etc/myd/config.toml": "port = 1\nname = 'a'"])
    let config = try LayeredConfig(
      app: "myd", file: "config.toml", default: Config(), format: .toml(), options: files.options)
    let heard = Recorder<[String]>()
    let token = config.observe { heard.add($0.changedKeys) }
    files.write("\nport = 2", to: "/etc/myd/config.toml.d/10-port.toml")
    #expect((config.value, heard.all) == (Config(port: 2, name: "a"), [[], ["port"]]))
    #expect(
      config.source(of: \.port) == .file(path: "/etc/myd/config.toml.d/10-port.toml", line: 2))
    files.readFailure = .permissionDenied
    #expect((config.value.port, config.error?.code) == (2, .permissionDenied))
    token.cancel()
  }

  @Test func history() async throws {
    let files = InMemoryFiles(["n.md": "one\n"], options: ContainerOptions(history: .on()))
    let note = try files.container.open("n.md", default: "")
    try await note.transact { $0 = "two\n" }
    files.write("three\n", to: "n.md")
    await files.relaunch()
    let reopened = try files.container.open("n.md", default: "")
    let versions = try await reopened.versions()
    #expect(versions.map(\.origin) == [.external, .app, .external])
    try await reopened.restore(versions[1])
    #expect((reopened.value, files.text(of: "n.md")) == ("two\n", "two\n"))
  }

  @Test func aStaleWritersLossCanBeRescued() async throws {
    let files = InMemoryFiles(["n.md": "one\n\ntwo\n"], options: ContainerOptions(history: .on()))
    let note = try files.container.open("n.md", default: "")
    try await note.transact { $0 += "the app's line\n" }
    files.write("ONE\n\ntwo\n", to: "n.md")
    try await eventually { !note.overwritten.isEmpty }
    try await note.rescue(note.overwritten[0])
    #expect(note.value == "ONE\n\ntwo\nthe app's line\n")
  }
}
