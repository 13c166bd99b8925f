import Foundation
import TestSupport

/// Chromium without a window, driven through chromedriver. It can reach no host but this one.
struct Browser {
  /// WebDriver's codes.
  enum Key {
    static let tab: String = "\u{E004}"
    static let enter: String = "\u{E007}"
  }

  private let sandbox: Sandbox
  /// Chromium ends with it.
  private let driver: Child
  private var session: String

  init(on served: Served, at view: String = "") async throws {
    sandbox = served.sandbox
    // It takes a port that is free for IPv6, and ends if that one is in use for IPv4.
    driver = try sandbox.start(
      "mkdir tmp; for _ in {1..20}; do TMPDIR=$SANDBOX/tmp chromedriver --port=0 && break; done")
    var line = ""
    while !line.contains("successfully") { line = try await driver.nextLine() }
    session = "http://127.0.0.1:\(line.filter(\.isNumber))/session"
    let flags = [
      "--headless", "--no-sandbox", "--disable-gpu", "--window-size=1280,900",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    let started = try await ask(
      "", ["capabilities": ["alwaysMatch": ["goog:chromeOptions": ["args": flags]]]])
    session += "/\((started as? [String: Any])?["sessionId"] ?? "")"
    try await ask("/url", ["url": served.url + view])
  }

  func reload() async throws {
    try await ask("/refresh", [:])
  }

  /// The value of an expression of JavaScript, as text.
  @discardableResult
  func evaluate(_ expression: String) async throws -> String {
    try await ask("/execute/sync", ["script": "return String(\(expression))", "args": []])
      as? String ?? ""
  }

  /// Waits until an element has the text.
  func see(_ text: String, in selector: String = "body") async throws {
    var found = ""
    try await eventually("\(text) in \(found)") {
      found = try await evaluate(
        "[...document.querySelectorAll('\(selector)')].map(e => e.textContent)")
      return found.contains(text)
    }
  }

  /// Clicks on the link, button or label with this text or name, once it is there.
  func click(_ name: String) async throws {
    let path =
      "//*[self::a or self::button or self::label][contains(., '\(name)') or @aria-label = '\(name)']"
    var failure: any Error = TestFailure("")
    // The page can replace the element between the two requests.
    try await eventually("a click on \(name): \(failure)") {
      do {
        let element =
          try await ask("/element", ["using": "xpath", "value": path]) as? [String: String]
        try await ask("/element/\(element?.values.first ?? "")/click", [:])
        return true
      } catch {
        failure = error
        return false
      }
    }
  }

  /// Presses keys, wherever the focus is.
  func type(_ keys: String) async throws {
    let strokes = keys.flatMap { key in
      ["keyDown", "keyUp"].map { ["type": $0, "value": String(key)] }
    }
    try await ask("/actions", ["actions": [["type": "key", "id": "keys", "actions": strokes]]])
  }

  /// Errors of scripts, and what the content policy has refused.
  func complaints() async throws -> [String] {
    let entries = try await ask("/se/log", ["type": "browser"]) as? [[String: Any]] ?? []
    return entries.filter { $0["source"] as? String != "network" }.compactMap {
      $0["message"] as? String
    }
  }

  @discardableResult
  private func ask(_ path: String, _ body: [String: Any]) async throws -> Any? {
    try JSONSerialization.data(withJSONObject: body).write(
      to: URL(fileURLWithPath: sandbox.path("command")))
    let answer = try await sandbox.run(
      "curl -s --noproxy '*' --data-binary @command '\(session)\(path)'")
    let value = (try JSONSerialization.jsonObject(with: Data(answer.utf8)) as? [String: Any])?[
      "value"]
    if let message = (value as? [String: Any])?["message"] {
      throw TestFailure("\(path): \(message)")
    }
    return value
  }
}
