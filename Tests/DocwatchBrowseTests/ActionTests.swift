import TestSupport
import Testing

/// What the page's requests do to files, without a browser.
struct ActionTests {
  private func settle(_ served: Served, _ choice: String, after script: String = "") async throws
    -> (status: Int, body: String)
  {
    let id = try await served.value(".[0].id", of: "disputes")
    let body = try await served.value(
      "{id: .summary.id, mineHash, theirsHash, \(choice)}", of: "dispute?id=\(id)")
    try await served.sandbox.run(script)
    return try await served.post("settle", body)
  }

  @Test func changesAreGroupedBySittingAndCanBeFiltered() async throws {
    let served = try await Served(
      after: """
        echo 1 > a; docwatch add; echo 2 > a; save
        sqlite3 ../home/.local/state/docwatch/containers/*/history/history.sqlite 'UPDATE versions SET time = time - 7200000000000'
        echo 3 > a; save; mv a B; save; echo 4 > B; docwatch checkpoint mark; docwatch run -- touch c; echo 5 > c
        """)
    let summary =
      "[.sittings[] | [.checkpoint.kind // empty, (.files[] | .event, .newest.path, .count)]]"
    #expect(
      try await served.value(summary, of: "timeline")
        == #"[["modified","c",1],["run","created","c",1],["checkpoint"],["renamed","B",3],["found","a",2]]"#
    )
    #expect(
      try await served.value(
        "[.sittings[].files[].newest.path, (.chart.counts | add)]", of: "timeline?path=b")
        == #"["B",2]"#)
    let start = try await served.value(".sittings[3].start", of: "timeline")
    #expect(
      try await served.value("[.sittings[].files[].count]", of: "timeline?until=\(start)") == "[2]")
    #expect(
      try await served.value("[.hasMore, (.sittings | length)]", of: "timeline?limit=1")
        == "[true,1]")
  }

  @Test func aLongDiffComesInPagesThatHaveEachLineOnce() async throws {
    let served = try await Served(after: "seq 3000 > a; docwatch add; sed -i '0~2s/$/ even/' a")
    var (start, lines) = ("0", [String]())
    while start != "null" {
      let page = try await served.value(
        #".next, (.blocks[].new[] | join(""))"#, of: "diff?from=1&to=2&start=\(start)"
      ).split(separator: "\n")
      #expect(page.count < 1200)
      (start, lines) = (String(page[0]), lines + page.dropFirst().map(String.init))
    }
    #expect(lines.joined(separator: "\n") + "\n" == served.sandbox.read("w/a"))
  }

  @Test func aHunkThatOverlapsALaterEditOrBreaksAFileIsRefused() async throws {
    let served = try await Served(
      after: #"""
        echo 'on Monday' > a.md; printf '{\n"a": [\n1,\n2\n]\n}\n' > b.json; docwatch add; sed -i s/Monday/Friday/ a.md
        printf '{\n"a": {"b": [\n1,\n2\n]}\n}\n' > b.json; save; sed -i s/Friday/Sunday/ a.md
        """#)
    for (name, reason) in [
      ("a.md", "a later edit is in the same place"), ("b.json", "not be valid JSON"),
    ] {
      let (versions, before) = (
        try await served.versions(of: name), served.sandbox.read("w/" + name)
      )
      let answer = try await served.post(
        "restore-hunk", #"{"from": \#(versions[0]), "to": \#(versions[1]), "hunk": 0}"#)
      #expect(
        answer.status == 409 && answer.body.contains(reason)
          && served.sandbox.read("w/" + name) == before)
    }
    #expect(try await served.sandbox.run("docwatch -C w checkpoints") == "")
  }

  @Test func aChangeInTheSamePlaceStopsASettlement() async throws {
    let served = try await Served(
      after:
        #"printf 'at six\r\n' > a; docwatch add; printf 'at ten\r\n' > a.sync-conflict-20260101-100000-ABCDEFG"#
    )
    for choice in [#"choice: "theirs""#, #"choice: "text", text: "at five\n""#] {
      let refused = try await settle(served, choice, after: #"printf "at $RANDOM\r\n" > w/a"#)
      #expect(
        refused.status == 409 && refused.body.contains("same place")
          && served.sandbox.names().count == 2)
    }
    #expect(try await settle(served, #"choice: "text", text: "at five\n""#).status == 200)
    #expect(served.sandbox.read("w/a") == "at five\r\n" && served.sandbox.names() == ["a"])
  }

  @Test func anOverwrittenEditIsBroughtBackAndThatIsUndone() async throws {
    let served = try await Served(
      after: #"""
        printf '{"a": 1,\n"b": 1}\n' > s.json; docwatch add; sed 's/"b": 1/"b": 2/' s.json > ../stale
        docwatch set s.json a 5; cat ../stale > s.json
        """#)
    let answer = try await settle(served, #"choice: "text", text: (.parts | map(.text) | add)"#)
    #expect(served.sandbox.read("w/s.json") == "{\"a\": 5,\n\"b\": 2}\n")
    #expect(try await served.value("length", of: "disputes") == "0")
    try served.sandbox.write(answer.body, to: "answer")
    #expect(try await served.post("undo", served.sandbox.run("jq .undo answer")).status == 200)
    #expect(served.sandbox.read("w/s.json") == served.sandbox.read("stale"))
    #expect(try await served.value("length", of: "disputes") == "1")
  }
}
