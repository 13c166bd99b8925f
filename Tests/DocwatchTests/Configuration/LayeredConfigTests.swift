import Docwatch
import Foundation
import TestSupport
import Testing

struct LayeredConfigTests {
  private struct Config: Codable, Equatable {
    struct Database: Codable, Equatable {
      var maxConnections: Int = 1
      var password: String = ""
    }

    struct TLS: Codable, Equatable {
      var certificate: String
      var keyPath: String
    }

    struct Closed: Error, CustomStringConvertible {
      let description: String = "the port must not be 0"
    }

    enum CodingKeys: String, CodingKey {
      case port = "listen"
      case hosts, database, limits, tls, tlsPort
    }

    var port: Int = 80
    var hosts: [String] = ["default"]
    var database: Database = Database()
    var limits: [String: Int] = ["default": 1]
    var tls: TLS?
    var tlsPort: Int?

    var address: String { ":\(port)" }
  }

  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  /// `w/low.toml`, `w/conf.d`, `w/high/high.toml` and the variables.
  private func open(
    _ variables: [String: String] = [:], unknownKeys: CodingOptions.UnknownKeys = .warn,
    settleTime: Duration = .milliseconds(100)
  ) throws -> LayeredConfig<Config> {
    try LayeredConfig(
      layers: [
        .file(sandbox.path("w/low.toml")), .folder(sandbox.path("w/conf.d")),
        .file(sandbox.path("w/high/high.toml")), .environment(prefix: "MYD", variables: variables),
      ], default: Config(),
      format: .toml(CodingOptions(keys: .snakeCase, unknownKeys: unknownKeys)),
      options: sandbox.options { $0.watching.settleTime = settleTime },
      validate: { if $0.port == 0 { throw Config.Closed() } })
  }

  private func file(_ name: String, line: Int) -> ConfigSource {
    .file(path: sandbox.path("w/\(name)"), line: line)
  }

  @Test func tablesMergeByKeyAndAListReplacesAList() async throws {
    try await sandbox.run(
      #"""
      cd w; mkdir conf.d high
      printf 'listen = 1\nhosts = ["a", "b"]\n[database]\npassword = "p"\n' > low.toml
      printf 'listen = 2\nlimits.a = 2\n' > conf.d/10.toml
      printf '\nlisten = 3\n' > conf.d/20.toml
      for name in .30.toml 30.toml~ 30.toml.bak 30.conflict-20260105-100000.toml; do
        echo broken > conf.d/$name
      done
      printf 'hosts = ["c"]\n[database]\nmax_connections = 1\n' > high/high.toml
      """#)
    let config = try open()
    #expect(
      config.value
        == Config(
          port: 3, hosts: ["c"], database: .init(password: "p"), limits: ["default": 1, "a": 2]))
    #expect(config.source(of: \.port) == file("conf.d/20.toml", line: 2))
    #expect(config.source(of: \.hosts[0]) == file("high/high.toml", line: 1))
    #expect(config.source(of: \.database.password) == file("low.toml", line: 4))
    #expect(config.source(of: \.database.maxConnections) == file("high/high.toml", line: 3))
    #expect(config.source(ofKey: "limits.a") == file("conf.d/10.toml", line: 2))
    #expect(config.source(ofKey: "limits.default") == .defaults)
    #expect(config.source(of: \.tls?.keyPath) == .defaults)
    #expect(config.source(of: \.address) == .unknown)
  }

  @Test func aVariableIsMatchedWithTheTypesKeys() throws {
    try sandbox.write("listen = 'bad'\n", to: "w/low.toml")
    let config = try open([
      "MYD_LISTEN": "8", "MYD_DATABASE_MAX_CONNECTIONS": "9", "MYD_DATABASE__PASSWORD": "007",
      "MYD_HOSTS": "a, b", "MYD_LIMITS_BIG_FILES": "3", "MYD_TLS_PORT": "443",
      "MYD_TLS_CERTIFICATE": "c", "MYD_TLS_KEY_PATH": "k", "MYD_TYPO": "secret", "MYDX": "1",
    ])
    #expect(
      config.value
        == Config(
          port: 8, hosts: ["a", "b"], database: .init(maxConnections: 9, password: "007"),
          limits: ["default": 1, "big_files": 3], tls: .init(certificate: "c", keyPath: "k"),
          tlsPort: 443))
    #expect(config.source(of: \.tls?.keyPath) == .variable(name: "MYD_TLS_KEY_PATH"))
    #expect(config.warnings.map(\.description) == ["Cannot use MYD_TYPO: it names no known key."])
  }

  @Test func aBadFirstLoadThrowsWithoutTheValue() throws {
    #expect(
      #expect(throws: DocwatchError.self) { try open(["MYD_LISTEN": "secret"]) }?.description
        == "Cannot read MYD_LISTEN: Expected a whole number that fits Int (key path listen).")
    try sandbox.write("\nhots = ['secret']\n", to: "w/low.toml")
    let unknown = #expect(throws: DocwatchError.self) { try open(unknownKeys: .refuse) }
    #expect(
      unknown?.description.hasSuffix("line 2, column 1 (key path hots). Did you mean 'hosts'?")
        == true)
  }

  @Test func layersComeAndGoAndABrokenOneKeepsTheLastGoodValue() async throws {
    let config = try open()
    var changes = config.changes.makeAsyncIterator()
    #expect(await changes.next()?.changedKeys == [])
    func change(after script: String) async throws -> String {
      try await sandbox.run("cd w; \(script)")
      await config.barrier()
      return await changes.next().map { "\($0.value.port) \($0)" }?.replacing(
        sandbox.path("w/"), with: "") ?? ""
    }
    #expect(
      try await change(after: "mkdir high; echo listen=1 > high/high.toml") == "1 Changed: listen.")
    #expect(
      try await change(after: "mkdir conf.d; echo database.password=\\'s\\' > conf.d/a.toml")
        == "1 Changed: database.password.")
    #expect(
      try await change(after: "echo 'hosts = secret' >> conf.d/a.toml")
        .hasPrefix(
          "1 Cannot read conf.d/a.toml: Expected a value, and a string must be in quotes at line 2")
    )
    #expect(
      try await change(after: "echo listen=0 > high/high.toml; sed -i 2d conf.d/a.toml")
        == "1 Cannot use high/high.toml: the port must not be 0. Changed: listen (high/high.toml:1)."
    )
    #expect(
      try await change(after: "rm -r high conf.d") == "80 Changed: database.password, listen.")
    #expect(config.error == nil && sandbox.names().isEmpty)
  }

  @Test func anEditorsSaveIsOneChangeAndASlowReaderMissesNoKey() async throws {
    try sandbox.write("listen = 1\n", to: "w/low.toml")
    let config = try open()
    let seen = Recorder<Int>()
    let token = config.observe { seen.add($0.value.port) }
    var slow = config.changes.makeAsyncIterator()
    _ = await slow.next()
    try await sandbox.run(
      "vim -u NONE -es -c 'set backupcopy=no writebackup' -c s/1/2/ -c wq w/low.toml")
    try await eventually { config.value.port == 2 }
    try await sandbox.run("echo 'hosts = []' >> w/low.toml")
    try await eventually { seen.all.count == 3 }
    await config.barrier()
    #expect(seen.all == [1, 2, 2])
    #expect(await slow.next()?.changedKeys == ["hosts", "listen"])
    token.cancel()
  }

  /// With no pause to hide behind, reads fall between the swaps.
  @Test func theFilesOfAConfigMapArePublishedTogether() async throws {
    let map = ConfigMap(at: sandbox.path("w/conf.d"))
    func swap(to number: Int) throws {
      try map.swap(to: ["a.toml": "listen = \(number)\n", "b.toml": "tls_port = \(number)\n"])
    }
    try swap(to: 1)
    let config = try open(settleTime: .zero)
    let seen = Recorder<ConfigChange<Config>>()
    let token = config.observe(seen.add)
    for number in 2...1000 {
      try swap(to: number)
      if number.isMultiple(of: 10) { try await eventually { seen.all.last?.value.port == number } }
    }
    token.cancel()
    #expect(seen.all.filter { $0.value.port != $0.value.tlsPort || $0.error != nil }.isEmpty)
  }

  @Test func nothingIsWatchedOnceItIsReleased() async throws {
    try await sandbox.run("mkdir w/conf.d; echo > w/conf.d/a.toml")
    var config: LayeredConfig<Config>? = try open()
    #expect(try await sandbox.watchCount(on: "w/conf.d") == 1 && config != nil)
    config = nil
    try await eventually { try await sandbox.watchCount(on: "w/conf.d") == 0 }
  }
}
