import TestSupport
import Testing

/// The example in `docs/examples`, as a process with an `/etc` of its own.
struct ConfigServiceTests {
  private let sandbox: Sandbox
  private let service: Child
  private let port: Substring

  init() async throws {
    sandbox = try Sandbox()
    let service = try sandbox.start(
      """
      mkdir etc
      export XDG_CONFIG_DIRS=$PWD/first:$PWD/second GREETER_PORT=0 GREETER_LIMITS_BLOCKED_NAMES=Eve,Mal
      exec \(Sandbox.isolated) sh -ec 'mount --bind etc /etc; exec ConfigService'
      """)
    self.service = service
    try await eventually("a port: \(service.errors)") { service.errors.contains(".\n") }
    port = try #require(service.errors.firstMatch(of: /Listening on port (\d+)/)).1
  }

  private func get(_ path: String) async throws -> String {
    try await sandbox.run("curl -sS --noproxy '*' http://127.0.0.1:\(port)/\(path)")
  }

  private func waitForGreeting(_ greeting: String) async throws {
    try await eventually(service.errors) { try await get("Ada").hasPrefix("\(greeting), Ada") }
  }

  @Test func eachLayerIsFollowedAndABrokenOneIsSurvived() async throws {
    let layers = ["etc", "second", "first", "home/.config"].flatMap { base in
      ["config.toml", "config.toml.d/1.toml", "config.toml.d/2.toml"].map {
        "\(base)/greeter/\($0)"
      }
    }
    for layer in layers {
      try await sandbox.run("mkdir -p $(dirname \(layer)); echo 'greeting = \"new\"' > \(layer)")
      try await waitForGreeting("new")
      try await sandbox.run("sed -i 's|new|\(layer)|' \(layer)")
      try await waitForGreeting(layer)
    }
    let top = sandbox.path("home/.config/greeter/config.toml.d/2.toml")
    #expect(try await get("sources").hasPrefix("port: $GREETER_PORT\ngreeting: \(top):1\n"))
    #expect(try await get("Eve") == "Not that name.\n")

    try await sandbox.run("echo 'signature = [\"secret\"]' >> etc/greeter/config.toml")
    try await eventually {
      service.errors.contains(
        "Cannot read /etc/greeter/config.toml: Expected a string at line 2, column 13")
    }
    try await waitForGreeting(layers[layers.count - 1])
    try await sandbox.run("sed -i 2d etc/greeter/config.toml")
    for (layer, below) in zip(layers, ["Hello"] + layers).reversed() {
      try await sandbox.run("rm \(layer)")
      try await waitForGreeting(below)
    }
    #expect(!service.errors.contains("secret"))
  }

  @Test func aConfigMapOfTwoFilesNeverShowsAMixedValue() async throws {
    let map = ConfigMap(at: sandbox.path("etc/greeter/config.toml.d"))
    var previous = "Hello, Ada, from the greeter.\n"
    for number in 1...100 {
      try map.swap(to: [
        "a.toml": "greeting = '\(number)'\n", "b.toml": "signature = '\(number)'\n",
      ])
      let expected = "\(number), Ada, from \(number).\n"
      try await eventually(service.errors) {
        let answer = try await get("Ada")
        try #require(answer == previous || answer == expected)
        return answer == expected
      }
      previous = expected
    }
    // The log has each value that was published, also those that no request saw.
    let logged = Array(repeating: "Changed: greeting, signature.", count: 100)
    try await eventually(service.errors) {
      service.errors.split(separator: "\n").dropFirst(2).map(String.init) == logged
    }
  }
}
