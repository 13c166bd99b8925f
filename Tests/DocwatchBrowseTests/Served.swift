import Foundation
import TestSupport

/// `docwatch browse` on the folder `w` of a sandbox.
struct Served {
  let sandbox: Sandbox
  let process: Child
  /// With the secret, and a slash at its end.
  let url: String

  /// Up to the port.
  var origin: String { url.split(separator: "/").prefix(2).joined(separator: "//") }

  /// `script` runs in the folder first. `save` in it has history look at the files.
  init(after script: String, in sandbox: Sandbox? = nil, arguments: String = "--no-open")
    async throws
  {
    self.sandbox = try sandbox ?? Sandbox()
    try await self.sandbox.run("cd w; save() { docwatch status >/dev/null || true; }\n" + script)
    process = try self.sandbox.start(
      "cd w; PATH=$SANDBOX/bin:$PATH exec docwatch browse --json \(arguments)")
    let line = try await process.nextLine()
    url = try JSONDecoder().decode([String: String].self, from: Data(line.utf8))["url"] ?? ""
  }

  /// `path` can also be a whole address.
  func request(_ path: String, _ options: String = "") async throws -> (status: Int, body: String) {
    let address = path.hasPrefix("http:") ? path : url + path
    let output = try await sandbox.run(
      "curl -sg --noproxy '*' --path-as-is -w '%{http_code}' \(options) '\(address)'")
    return (Int(output.suffix(3)) ?? 0, String(output.dropLast(3)))
  }

  func post(_ action: String, _ body: String) async throws -> (status: Int, body: String) {
    try sandbox.write(body, to: "body")
    return try await request(
      "api/" + action, "-H 'Content-Type: application/json' --data-binary @body")
  }

  /// What a filter of jq makes of an answer.
  func value(_ filter: String, of path: String) async throws -> String {
    String(
      try await sandbox.run("curl -sfg --noproxy '*' '\(url)api/\(path)' | jq -cr '\(filter)'")
        .dropLast())
  }

  /// The numbers of a file's versions, oldest first.
  func versions(of path: String) async throws -> [String] {
    try await sandbox.run("docwatch -C w log --json '\(path)' | jq -r .version").split(
      separator: "\n"
    ).reversed().map(String.init)
  }
}
