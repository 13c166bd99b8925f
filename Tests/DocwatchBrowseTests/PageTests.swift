import TestSupport
import Testing

/// What people do in the page, in Chromium. One at a time, since each has a browser.
@Suite(.serialized) struct PageTests {
  private let trip: String =
    "# Trip\n\nWe fly on Monday.\n\nTake the train to Sintra.\nTickets are online.\n\nPack shoes.\n"

  @Test func aDeletedParagraphIsFoundAndPutBackByKeyboard() async throws {
    let served = try await Served(
      after:
        "printf '\(trip)' > t.md; echo tickets > u.md; docwatch add; sed -i /Sintra/,+2d t.md; save; echo More. >> t.md"
    )
    let (browser, before) = (try await Browser(on: served), served.sandbox.read("w/t.md"))
    try await browser.see("t.md")
    try await browser.click("Search")
    try await browser.see("Search every version")
    try await browser.type("tickets")
    try await browser.see("2 results")
    try await browser.type(Browser.Key.tab + " ")
    try await browser.see("1 result")
    try await browser.reload()
    try await browser.see("Take the train to Sintra.\nTickets are online.")
    try await browser.type(String(repeating: Browser.Key.tab, count: 3) + Browser.Key.enter)
    try await browser.see("Put a paragraph back into t.md.")
    #expect(served.sandbox.read("w/t.md") == trip + "More.\n")
    try await browser.see("No version has that")
    try await browser.type("u")
    try await browser.see("Undid the changes to t.md.")
    #expect(served.sandbox.read("w/t.md") == before)
    #expect(try await browser.complaints() == [])
  }

  @Test func oneHunkIsRestoredAndThenAWholeVersion() async throws {
    let served = try await Served(
      after: "printf '\(trip)' > t.md; docwatch add; sed -i 's/Monday/Friday/; s/shoes/boots/' t.md"
    )
    let browser = try await Browser(on: served, at: "#/files")
    try await browser.click("t.md")
    try await browser.see("Monday,shoes", in: "del")
    try await browser.see("Friday,boots", in: "ins")
    try await browser.click("Take back change 2 of 2")
    try await browser.see("Took back one change in t.md.")
    #expect(served.sandbox.read("w/t.md") == trip.replacing("Monday", with: "Friday"))
    try await browser.see("1 change: ", in: ".summary")
    try await browser.see("Friday", in: "ins")

    try await served.sandbox.run("rm w/t.md")
    try await browser.see("deleted", in: "h1")
    try await browser.click("First seen")
    try await browser.click("Restore the version after")
    try await browser.see("Restored t.md")
    #expect(served.sandbox.read("w/t.md") == trip)
    #expect(try await browser.complaints() == [])
  }

  @Test func aConflictIsSettledWhileTheFileChanges() async throws {
    let copy = "t.sync-conflict-20260101-100000-ABCDEFG.md"
    let served = try await Served(
      after: """
        printf '\(trip)' > t.md; docwatch add; sed 's/Monday/Sunday/; s/shoes/hats/; s/online/cheap/' t.md > ../copy
        sed -i 's/Monday/Friday/; s/shoes/boots/' t.md; save; mv ../copy \(copy)
        """)
    let browser = try await Browser(on: served, at: "#/conflicts")
    try await browser.click("t.md")
    try await browser.see(
      "We fly on Monday.\n,We fly on Friday.\n,We fly on Sunday.\n,Pack shoes.", in: ".overlap pre")
    try await browser.click("Take the other")
    try await browser.reload()
    try await browser.see("Overlap 2 of 2")
    try await browser.evaluate("document.querySelectorAll('[value=both]')[1].click()")
    try await browser.click("Result")
    try await browser.evaluate("document.activeElement.setSelectionRange(1000, 1000)")
    try await browser.type("Typed.")
    try await browser.reload()
    try await browser.see("Overlap 2 of 2")

    try await served.sandbox.run("sed -i s/Trip/Lisbon/ w/t.md")
    try await browser.see("A side has changed", in: ".banner:not([hidden])")
    try await browser.click("Save the result")
    try await browser.see("Nothing to settle")
    let result =
      "# Lisbon\n\nWe fly on Sunday.\n\nTake the train to Sintra.\nTickets are cheap.\n\nPack boots.\nPack hats.\nTyped."
    #expect(served.sandbox.read("w/t.md") == result && served.sandbox.names() == ["t.md"])

    try await browser.click("Undo")
    try await browser.see("t.md", in: "main li")
    #expect(
      served.sandbox.names() == ["t.md", copy]
        && served.sandbox.read("w/t.md")?.contains("Friday") == true)
    #expect(try await browser.complaints() == [])
  }

  @Test func aTypedResultReplacesNoLaterEditUnseen() async throws {
    let served = try await Served(
      after: """
        printf '\(trip)' > t.md; docwatch add; sed s/Monday/Sunday/ t.md > ../copy
        sed -i s/Monday/Friday/ t.md; save; mv ../copy t.sync-conflict-20260101-100000-ABCDEFG.md
        """)
    let browser = try await Browser(on: served, at: "#/conflicts")
    try await browser.click("t.md")
    try await browser.click("Result")
    try await browser.evaluate("document.activeElement.setSelectionRange(18, 24)")
    try await browser.type("Tuesday")
    try await served.sandbox.run("sed -i s/Friday/Thursday/ w/t.md")
    try await browser.see("A side has changed", in: ".banner:not([hidden])")
    try await browser.reload()
    try await browser.see("You typed this before", in: ".banner:not([hidden])")
    try await browser.click("Save the result")
    try await browser.see("Cannot settle t.md", in: ".failure")
    #expect(served.sandbox.read("w/t.md") == trip.replacing("Monday", with: "Thursday"))

    try await served.sandbox.run("mv w/t.sync* copy")
    try await browser.see("We fly on Tuesday.", in: "textarea[readonly]")
    try await served.sandbox.run("mv copy w/t.sync-conflict-20260101-100000-ABCDEFG.md")
    try await browser.click("Let my text replace that change")
    try await browser.click("Save the result")
    try await browser.see("Nothing to settle")
    #expect(served.sandbox.read("w/t.md") == trip.replacing("Monday", with: "Tuesday"))
    #expect(try await browser.complaints() == [])
  }

  @Test func aRunIsUndoneForOneFileAndThenForAll() async throws {
    let served = try await Served(
      after: """
        for f in a b c; do printf 'one\\n\\ntwo\\n' > $f; done; docwatch add
        docwatch run -- sh -c 'sed -i s/one/1/ a b; rm c; touch d'; sed -i s/two/2/ b
        """)
    let (browser, sandbox) = (try await Browser(on: served), served.sandbox)
    try await browser.click("touch d")
    try await browser.see("4 files changed")
    try await browser.click("Undo the change of a")
    try await browser.see("Undid the changes to a.")
    #expect(sandbox.read("w/a") == "one\n\ntwo\n" && sandbox.names() == ["a", "b", "d"])
    try await browser.click("Undo all of it")
    try await browser.see("undone by undo-")
    #expect(sandbox.read("w/b") == "one\n\n2\n" && sandbox.names() == ["a", "b", "c"])
    #expect(try await browser.complaints() == [])
  }

  @Test(arguments: [true, false])
  func aSaveInVimShowsWithoutAReload(hasDaemon: Bool) async throws {
    let served = try await Served(after: "docwatch add")
    let daemon = hasDaemon ? try await served.sandbox.daemon() : nil
    let browser = try await Browser(on: served)
    try await browser.see("Nothing has been saved here yet")
    try await browser.evaluate("window.isSamePage = true")
    try await served.sandbox.run("vim -u NONE -es -c 'normal ihello' -c wq w/new.md")
    try await browser.see("new.md", in: ".sitting")
    try await browser.click("Files")
    try await browser.see("Files", in: "h1")
    try await browser.click("new.md")
    try await browser.see("hello", in: ".diff")
    try await served.sandbox.run("vim -u NONE -es -c s/hello/goodbye/ -c wq w/new.md")
    try await browser.see("goodbye", in: "ins")
    #expect(try await browser.evaluate("window.isSamePage") == "true")
    withExtendedLifetime(daemon) {}
  }

  @Test func markupInNamesAndContentsStaysText() async throws {
    let markup = "<img src=x onerror=\"window.ran=1\"><b id=\"made\">"
    let sandbox = try Sandbox()
    for name in [markup + ".html", "picture.svg"] {
      try sandbox.write(
        "<svg xmlns=\"http://www.w3.org/2000/svg\"><script>window.ran=1</script></svg>\n\(markup)\n",
        to: "w/" + name)
    }
    let served = try await Served(
      after: """
        png() { python3 -c 'import sys, zlib, struct
        def chunk(data): return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))
        w = int(sys.argv[1]); head = b"IHDR" + struct.pack(">IIBBBBB", w, 1, 8, 0, 0, 0, 0)
        sys.stdout.buffer.write(b"\\x89PNG\\r\\n\\x1a\\n" + chunk(head) + chunk(b"IDAT" + zlib.compress(bytes(w + 1))) + chunk(b"IEND"))' $1 > p.png; }
        png 3; docwatch add; png 5; docwatch run --name '<i id=made>' -- sed -i 's/<b/<u/' *.html
        """, in: sandbox)
    let browser = try await Browser(on: served)
    for (steps, text) in [
      (["sed -i"], "<i id=made>"), (["Files", "onerror"], "<script>"),
      (["Files", "picture.svg"], "<svg xmlns"),
    ] {
      for step in steps {
        try await browser.click(step)
        if step == "Files" { try await browser.see("Files", in: "h1") }
      }
      try await browser.see(text, in: "main")
      #expect(
        try await browser.evaluate(
          "[window.ran, document.querySelector('#made, main img, main svg')]") == ",")
    }
    try await browser.click("Search")
    try await browser.see("Search every version")
    try await browser.type("<script>")
    try await browser.see("<script>", in: "mark")

    try await browser.click("Files")
    try await browser.see("Files", in: "h1")
    try await browser.click("p.png")
    try await eventually {
      try await browser.evaluate(
        "[...document.querySelectorAll('main img')].map(e => e.naturalWidth)") == "3,5"
    }
    #expect(try await browser.complaints() == [])
    #expect(
      try await served.request("api/image?of=\(served.versions(of: "picture.svg")[0])").status
        == 415)
  }
}
