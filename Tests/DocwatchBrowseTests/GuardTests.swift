import Foundation
import TestSupport
import Testing

/// Who gets an answer, and to what.
struct GuardTests {
  private let folder: String = "echo private > a.md; docwatch add; echo changed > a.md"

  @Test func nothingIsToldWithoutTheSecretOrToAnotherSite() async throws {
    let served = try await Served(after: folder)
    let other = try await Served(after: "", in: served.sandbox)
    #expect(
      served.url.suffix(34) != other.url.suffix(34) && served.url.hasPrefix("http://127.0.0.1:"))
    for path in [
      "/", "/main.js", "/api/files", "\(other.url.suffix(34))api/files",
      String(served.url.suffix(34).dropLast(2)),
    ] {
      #expect(try await served.request(served.origin + path).status == 403, "\(path)")
    }
    let secret = Array(served.url.suffix(33).dropLast())
    let guesses = secret.indices.flatMap { index in
      "0123456789abcdef".filter { $0 != secret[index] }.map {
        "\(served.origin)/\(String(secret[..<index] + [$0] + secret[(index + 1)...]))/api/files"
      }
    }
    let answers = try await served.sandbox.run(
      "curl -s --noproxy '*' -w '%{http_code}' " + guesses.joined(separator: " "))
    #expect(answers.ranges(of: "\n403").count == 32 * 15)

    let foreign = [
      "Host: example.org", "Host: 127.0.0.1.example.org", "Host: localhost:1@example.org", "Host:",
      "Origin: null",
      "Origin: \(other.origin)", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site",
    ]
    for header in foreign {
      let answer = try await served.request("api/files", "-H '\(header)'")
      #expect([400, 403].contains(answer.status) && !answer.body.contains("a.md"), "\(header)")
    }
    #expect(
      try await served.request("api/files", "-H 'Origin: \(served.origin)'").body.contains("a.md"))

    let headers = try await served.request("", "-D -").body
    #expect(
      headers.contains("Content-Security-Policy: default-src 'none'; script-src 'self';")
        && headers.contains("no-referrer"))
    // In hexadecimal, and with the address's bytes reversed.
    let port = String(format: "%04X", Int(served.origin.split(separator: ":")[2]) ?? 0)
    let listening = try await served.sandbox.run(
      "awk '$4 == \"0A\" && $2 ~ /:\(port)$/ { print $2 }' /proc/net/tcp*")
    #expect(
      listening.split(separator: "\n").contains("0100007F:\(port)")
        && !listening.contains("00000000:"))
  }

  @Test func onlyAPostOfJSONChangesAFile() async throws {
    let served = try await Served(after: folder)
    let body = "-d '{\"version\": 1}'"
    for (options, status) in [
      ("", 405), ("-X PUT \(body)", 405), (body, 415),
      ("-H 'Content-Type: text/plain' \(body)", 415),
    ] {
      #expect(
        try await served.request("api/restore?version=1", options).status == status, "\(options)")
    }
    for body in ["", "[]", #"{"version": "x"}"#, #"{"version": 1e99}"#] {
      #expect(try await served.post("restore", body).status == 400, "\(body)")
    }
    for path in [
      "timeline?since=99999999999999999", "timeline?limit=-1", "diff", "search", "file?of=x",
    ] {
      #expect(try await served.request("api/" + path).status == 400, "\(path)")
    }
    #expect(served.sandbox.read("w/a.md") == "changed\n")
    #expect(try await served.post("restore", #"{"version": 1}"#).status == 200)
    #expect(served.sandbox.read("w/a.md") == "private\n")
  }

  @Test func theSecretIsOnNoCommandLine() async throws {
    let sandbox = try Sandbox()
    let opener =
      #"mkdir ../bin; printf '#!/bin/sh\necho "$@" > $SANDBOX/opened\n' > ../bin/xdg-open; chmod +x ../bin/*"#
    let served = try await Served(after: folder + "; " + opener, in: sandbox, arguments: "")
    try await eventually { sandbox.read("opened")?.hasSuffix("\n") == true }
    let secret = served.url.suffix(33).dropLast()
    #expect(
      try await !sandbox.run("cat opened /proc/\(served.process.id)/{cmdline,environ}").contains(
        secret))
    let launcher = try await sandbox.run("stat -c %a $(cat opened); cat $(cat opened)")
    #expect(launcher.hasPrefix("600\n") && launcher.contains(served.url))

    served.process.signal(SIGINT)
    #expect(try await served.process.finish().status == 0)
    try await sandbox.run("test ! -e $(cat opened)")
  }

  @Test func nothingOutsideTheFolderIsReadOrWritten() async throws {
    let served = try await Served(
      after: """
        mkdir in; echo outside | tee ../secret > out.md; echo one | tee in/a.md > in/b.md; ln -s ../../secret in/link.md
        docwatch add; docwatch run -- sed -i s/one/two/ in/b.md; ln -sf ../../secret in/a.md
        echo x > in/link.sync-conflict-20260101-100000-ABCDEFG.md; save
        """, arguments: "--no-open in")
    let (out, link) = (
      try await served.versions(of: "out.md")[0], try await served.versions(of: "in/link.md")[0]
    )
    let conflict = try await served.value(".[0].id", of: "disputes")
    let paths = [
      "../../secret", "%2e%2e/secret", "api/diff?to=\(out)", "api/diff?to=\(link)",
      "api/file?of=\(out)",
      "api/image?of=\(link)", "api/dispute?id=\(conflict)",
    ]
    for path in paths {
      #expect([404, 409].contains(try await served.request(path).status), "\(path)")
    }
    #expect(try await served.value(".results", of: "search?text=outside") == "[]")
    #expect(try await !served.request("api/timeline").body.contains("out.md"))

    for version in [out, try await served.versions(of: "in/a.md")[0]] {
      #expect(
        [404, 409].contains(try await served.post("restore", "{\"version\": \(version)}").status))
    }
    #expect(served.sandbox.read("secret") == "outside\n")
  }

  @Test func stalledAndOversizedRequestsHoldNobodyUp() async throws {
    let served = try await Served(after: folder)
    let stalling = try served.sandbox.start(
      """
      exec python3 -uc 'import socket, sys
      head = "POST \(served.url.suffix(34))api/restore HTTP/1.1\\r\\nHost: localhost\\r\\nContent-Type: application/json\\r\\n"
      def send(text):
          connection = socket.create_connection(("127.0.0.1", \(served.origin.split(separator: ":")[2])))
          connection.sendall(text.encode())
          return connection
      stalled = [send(text) for text in ["", "GET /", head + "Content-Length: 100\\r\\n\\r\\n{"] * 60]
      for rest in "Content-Length: 99999999999", "Transfer-Encoding: chunked":
          print(send(head + rest + "\\r\\n\\r\\n").recv(12).decode())
      sys.stdin.read()'
      """)
    #expect(
      try await [stalling.nextLine(), stalling.nextLine()] == ["HTTP/1.1 413", "HTTP/1.1 411"])
    #expect(try await served.post("restore", #"{"version": 1}"#).status == 200)
    try await stalling.finish()
  }

  @Test func aStartThatCannotWorkSaysWhy() async throws {
    let served = try await Served(after: folder)
    let cases = [
      ("home", "`docwatch add` starts one"), ("w --port 70000", "up to 65535"),
      ("w --port \(served.origin.split(separator: ":")[2])", "already in use"),
    ]
    for (arguments, reason) in cases {
      let ending = try await served.sandbox.attempt("docwatch browse --no-open \(arguments)")
      #expect(ending.status == 2 && ending.errors.contains(reason), "\(ending)")
    }
  }

  @Test func theProgramHasEachFileOfThePageAndAloneLinksTheServer() async throws {
    let served = try await Served(after: folder)
    let page =
      URL(fileURLWithPath: #filePath).deletingLastPathComponent().path
      + "/../../Sources/DocwatchBrowse/Page/"
    for name in try FileManager.default.contentsOfDirectory(atPath: page) {
      #expect(
        try await served.request(name == "index.html" ? "" : name).body
          == String(contentsOfFile: page + name, encoding: .utf8), "\(name)")
    }
    #expect(try await !served.sandbox.run("ldd $(which docwatch docwatchd)").contains("microhttpd"))
  }
}
