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
        echo 3 > a; save; mv a B; save; echo 4 > B; docwatch checkpoint mark; docwatch run -- touch c; docwatch run -- true; echo 5 > c
        """)
    let summary =
      "[.sittings[] | [.checkpoint.kind // empty, (.files[] | .event, .newest.path, .count)]]"
    #expect(
      try await served.value(summary, of: "timeline")
        == #"[["modified","c",1],["run"],["run","created","c",1],["checkpoint"],["renamed","B",3],["found","a",2]]"#
    )
    #expect(
      try await served.value(
        "[.sittings[].files[].newest.path, (.chart.counts | add)]", of: "timeline?path=b")
        == #"["B",2]"#)
    let start = try await served.value(".sittings[4].start", of: "timeline")
    #expect(
      try await served.value("[.sittings[].files[].count]", of: "timeline?until=\(start)") == "[2]")
    #expect(
      try await served.value("[.hasMore, (.sittings | length)]", of: "timeline?limit=1")
        == "[true,1]")
  }

  @Test func theFilterKnowsNoCaseAndNoWildcard() async throws {
    let served = try await Served(after: "touch Über.md 'a*[b].md' axb.md; docwatch add")
    for (text, name) in [("%C3%BCBER", "Über.md"), ("A*", "a*[b].md"), ("[b]", "a*[b].md")] {
      #expect(try await served.value(".versions[].path", of: "files?path=\(text)") == name)
    }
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
        echo 'on Monday' > a.md; printf '{\n"a": [\n1,\n2\n]\n}\n' > b.json; chmod 600 *; docwatch add; sed -i s/Monday/Friday/ a.md; chmod 644 a.md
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
    #expect(try await served.sandbox.run("docwatch -C w checkpoints; stat -c %a w/a.md") == "644\n")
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

  /// A view can have found the side gone, though history records no deletion.
  @Test(arguments: ["a", "a.sync-conflict-20260101-100000-ABCDEFG"])
  func thePageHearsOfASideThatWasAwayForAMoment(side: String) async throws {
    let served = try await Served(
      after: "echo 1 > a; echo 2 > a.sync-conflict-20260101-100000-ABCDEFG; docwatch add")
    let before = try await served.value(".stamp", of: "state")
    #expect(try await served.value(".stamp", of: "state") == before)
    try await served.sandbox.run("mv w/\(side) away; mv away w/\(side)")
    #expect(try await served.value(".stamp", of: "state") != before)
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
    try await served.sandbox.write(
      served.post("undo", served.sandbox.run("jq .undo answer")).body, to: "answer")
    #expect(served.sandbox.read("w/s.json") == served.sandbox.read("stale"))
    #expect(try await served.value("length", of: "disputes") == "1")
    #expect(try await served.post("undo", served.sandbox.run("jq .undo answer")).status == 200)
    #expect(served.sandbox.read("w/s.json") == "{\"a\": 5,\n\"b\": 2}\n")
    #expect(try await served.value("length", of: "disputes") == "0")
  }

  @Test func onlyWhatIsLostIsPutBack() async throws {
    // The second line is asked for. Nil stands for a refusal.
    let cases: [(name: String, old: String, new: String, result: String?)] = [
      ("a.md", "- milk\n- eggs\n- figs\n- tea\n", "- tea\n- figs\n- milk\n", "- eggs"),
      ("b.csv", "1,a\n2,gone\n3,c\n", "1,aa\n3,cc\n", "1,aa\n2,gone\n3,cc\n"),
      ("c.yaml", "a: 1\ngone: 2\nc: 3\n", "a: 1\nc: 4\n", "a: 1\ngone: 2\nc: 4\n"),
      ("d.json", "{\"a\": 1,\n\"gone\": 2\n}\n", "{\"a\": 1\n}\n", "{\"a\": 1,\n\"gone\": 2\n}\n"),
      ("e.txt", "\none\rgone\rthree\r", "\none\rthree\r", nil),
    ]
    let sandbox = try Sandbox()
    for (name, old, _, _) in cases { try sandbox.write(old, to: "w/" + name) }
    let served = try await Served(after: "docwatch add", in: sandbox)
    for (name, _, new, result) in cases {
      try sandbox.write(new, to: "w/" + name)
      let body = #"{"version": \#(try await served.versions(of: name)[0]), "line": 2}"#
      for _ in 0..<2 {
        #expect(try await served.post("put-back", body).status == (result == nil ? 409 : 200))
      }
      let text = sandbox.read("w/" + name) ?? ""
      if name == "a.md" {
        #expect(text.split(separator: "\n").sorted() == ["- eggs", "- figs", "- milk", "- tea"])
      } else {
        #expect(text == result ?? new)
      }
    }
  }

  @Test func aLastLineWithoutAnEndStaysSo() async throws {
    let served = try await Served(
      after: #"""
        printf 'a\n\nb\n' > h; printf 'at six' > s; docwatch add; printf 'a\n\nb\nc' > h; printf 'at ten' > s; save
        printf 'at two' > s.sync-conflict-20260101-100000-ABCDEFG
        """#)
    let versions = try await served.versions(of: "h")
    _ = try await served.post(
      "restore-hunk", #"{"from": \#(versions[0]), "to": \#(versions[1]), "hunk": 0}"#)
    _ = try await settle(served, #"choice: "text", text: (.parts | map(.text // .theirs) | add)"#)
    #expect(served.sandbox.read("w/h") == "a\n\nb\n" && served.sandbox.read("w/s") == "at two")
  }

  @Test(arguments: [
    ("echo one > a", "mv w/a w/b", "renamed"), ("true", "echo new > w/a", "created again"),
  ])
  func aFileThatHasGoneOrComeStopsASettlement(before: String, meanwhile: String, reason: String)
    async throws
  {
    let served = try await Served(
      after: "\(before); docwatch add; echo two > a.sync-conflict-20260101-100000-ABCDEFG")
    let refused = try await settle(served, #"choice: "theirs""#, after: meanwhile)
    #expect(refused.status == 409 && refused.body.contains(reason))
    #expect(
      served.sandbox.names().count == 2 && served.sandbox.read("w/a")?.contains("two") != true)
  }
}
