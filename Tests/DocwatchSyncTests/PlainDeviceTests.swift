import Docwatch
import Foundation
import TestSupport
import Testing

/// A laptop with Docwatch, and a phone with Syncthing alone. Each file is a case of its own; they share the
/// devices, which take seconds to reconnect.
struct PlainDeviceTests {
  private let note: String = "# Shopping\n\n- milk\n- eggs\n- bread\n\nThe shop closes at six.\n"

  /// The later save wins in Syncthing, so a script's files either all win or all lose.
  private func race(_ cluster: Cluster, laptop: [String], phone: String, phoneWins: Bool)
    async throws
  {
    try await cluster.connect(1, false)
    if !phoneWins { try await cluster[1].edit(phone) }
    for script in laptop { try await cluster[0].edit(script + "; docwatch status") }
    if phoneWins { try await cluster[1].edit(phone) }
    try await cluster.connect(1, true)
  }

  /// No version in history is the ancestor of two new files.
  @Test func choosingADeviceKeepsTheOthersKeysInAFileThatBothHaveCreated() async throws {
    let cluster = try await Cluster(enabled: 1)
    try await race(
      cluster, laptop: [#"echo '{"name": "x", "size": 1, "a": 1}' > s.json"#],
      phone: #"echo '{"name": "x", "size": 2, "b": 1}' > s.json"#, phoneWins: false)
    let sandbox = cluster[0].sandbox
    try await eventually {
      try await sandbox.attempt("docwatch -C w conflicts").output.contains("(device 1, ")
        && sandbox.read("w/s.json")?.contains("\"b\"") == true
    }
    try await sandbox.run("docwatch -C w resolve s.json --device 'device 1'")
    #expect(
      try await sandbox.run("jq -cS . w/s.json") == #"{"a":1,"b":1,"name":"x","size":2}"# + "\n")
  }

  @Test func theDaemonGoesOnFromAPartThatAPersonHasMerged() async throws {
    let cluster = try await Cluster(enabled: 1)
    let (laptop, sandbox) = (cluster[0], cluster[0].sandbox)
    try await laptop.killDaemon()
    try await race(
      cluster, laptop: [#"echo '{"name": "x", "size": 1, "a": 1}' > s.json"#],
      phone: #"echo '{"name": "x", "size": 2, "b": 1}' > s.json"#, phoneWins: false)
    try await cluster.settle { $0.count == 2 }
    #expect(try await sandbox.attempt("docwatch -C w resolve s.json --merge").status == 1)
    try await laptop.startDaemon()
    try await laptop.waitForStep(on: "s.json")
    try await sandbox.run("docwatch -C w resolve s.json --device 'device 1'")
    try await cluster.settle { $0.count == 1 }
    #expect(try await sandbox.run("jq -cjS . w/s.json") == #"{"a":1,"b":1,"name":"x","size":2}"#)
  }

  @Test(arguments: [("device 0", "five"), ("device 1", "ten")])
  func choosingADeviceLeavesAnEditOfTheMergedPart(device: String, hour: String) async throws {
    let cluster = try await Cluster(enabled: 1)
    let sandbox = cluster[0].sandbox
    try await cluster.share(["n.md": note])
    try await race(
      cluster, laptop: ["sed -i s/six/five/ n.md"],
      phone: "sed -i 's/six/ten/; /eggs/a - brown rice' n.md", phoneWins: false)
    try await eventually { cluster[0].daemon?.errors.contains("Kept both") == true }
    try await sandbox.run(
      "cd w; sed -i s/brown/wild/ n.md; docwatch resolve n.md --device '\(device)'")
    let expected = note.replacing("six", with: hour).replacing("eggs", with: "eggs\n- wild rice")
    try await cluster.settle { $0 == ["n.md": expected] }
  }

  @Test func withoutTheDaemonEachSideIsNamedAndCanBeChosen() async throws {
    let cluster = try await Cluster(enabled: 1)
    try await cluster.share(["n.md": note])
    let sandbox = cluster[0].sandbox
    try await sandbox.run("docwatch daemon stop")
    try await race(
      cluster, laptop: ["sed -i s/six/five/ n.md"],
      phone: "sed -i 's/six/ten/; s/milk/cream/' n.md", phoneWins: true)
    try await cluster.settle { $0.count == 2 }
    let listed = try await sandbox.attempt("docwatch -C w conflicts").output
    #expect(listed.hasPrefix("n.md (device 1, ") && listed.contains(".md (device 0, "))
    try await sandbox.run("docwatch -C w resolve n.md --device 'device 0'")
    #expect(
      sandbox.read("w/n.md") == note.replacing("six", with: "five").replacing("milk", with: "cream")
    )
  }

  /// Syncthing finds the new mode only when it is about to replace the file, and so makes a copy of the ancestor.
  @Test func aChangeOfModeTakesNoEditOfThePhoneBack() async throws {
    let cluster = try await Cluster(enabled: 1)
    let names = (1...5).map { "n\($0).md" }
    try await cluster.share(Dictionary(uniqueKeysWithValues: names.map { ($0, note + $0) }))
    // Counters are seconds, and one that is at most five before a loss proves nothing.
    try await Task.sleep(for: .seconds(7))
    try await cluster.connect(1, false)
    try await cluster[1].edit("sed -i s/milk/cream/ *.md")
    try await cluster[0].sandbox.run("chmod +x w/*.md")
    try await cluster.connect(1, true)
    try await cluster.settle { files in
      files.count == names.count
        && names.allSatisfy { files[$0] == (note + $0).replacing("milk", with: "cream") }
    }
    #expect(cluster[0].daemon?.errors.contains("Merged") == false)
  }

  @Test func aCopyIsClearedOnceItCanBeRead() async throws {
    let cluster = try await Cluster(enabled: 1)
    let (laptop, sandbox) = (cluster[0], cluster[0].sandbox)
    try await cluster.share(["n.md": note])
    try await laptop.killDaemon()
    try await race(
      cluster, laptop: ["sed -i s/six/five/ n.md"], phone: "sed -i s/milk/cream/ n.md",
      phoneWins: true)
    try await cluster.settle { $0.count == 2 }
    try await cluster.connect(1, false)
    try await sandbox.run("chmod 000 w/*conflict*")
    try await laptop.startDaemon(isUnprivileged: true)
    let merged = note.replacing("six", with: "five").replacing("milk", with: "cream")
    try await eventually { sandbox.read("w/n.md") == merged }
    try await laptop.waitForState(of: "n.md") { $0.isAtRest }
    try await sandbox.run("chmod 644 w/*conflict*")
    try await cluster.connect(1, true)
    try await cluster.settle { $0 == ["n.md": merged] }
  }

  @Test(arguments: [true, false])
  func everydayConflictsAreMerged(phoneWins: Bool) async throws {
    let cluster = try await Cluster(enabled: 1)
    let (laptop, phone) = (cluster[0], cluster[1])
    let names = [
      "add.md", "delete.md", "words.md", "overlap.md", "old name.md", "phone's old name.md",
    ]
    try await cluster.share(
      Dictionary(
        uniqueKeysWithValues: names.map { ($0, note + "\n\($0)\n") } + [
          ("s.json", "{\"a\": 1, \"b\": 1}\n")
        ]))
    // Counters are seconds. After a loss in the second of a version's counter, that counter proves nothing.
    try await Task.sleep(for: .seconds(2))
    let template = "# Monday\n\n## Tasks\n\n## Notes\n"
    try await race(
      cluster,
      laptop: [
        """
        sed -i '/milk/i - tea' add.md; sed -i /eggs/d delete.md; sed -i s/shop/market/ words.md
        sed -i 's/six/five/; s/milk/cream/' overlap.md; docwatch set s.json a 2; mv old* new.md
        sed -i s/milk/cream/ phone*; printf '\(template)- from the laptop\n' > today.md
        printf '\(template)- written\n' > blank.md; echo soup > other.md
        """, "sed -i '/tea/i - jam' add.md; echo '- more' >> today.md",
      ],
      phone: """
        sed -i '/bread/a - rice' add.md; sed -i /bread/d delete.md; sed -i s/six/ten/ words.md
        sed -i 's/six/ten/; s/bread/rolls/' overlap.md; echo '{"a": 1, "b": 2}' > s.json; sed -i s/eggs/ham/ old*
        mv phone* "phone's new name.md"; printf '# Monday\n\n## Tasks\n- call\n\n## Notes\n' > today.md
        printf '\(template)' > blank.md; echo trip > other.md
        """, phoneWins: phoneWins)

    func edited(_ name: String, _ changes: [String: String]) -> String {
      changes.reduce(note) { $0.replacing($1.key, with: $1.value) } + "\n\(name)\n"
    }
    let merged = ["milk": "cream", "bread": "rolls"]
    let expected = [
      "add.md": edited("add.md", ["- milk": "- jam\n- tea\n- milk", "bread": "bread\n- rice"]),
      "delete.md": edited("delete.md", ["- eggs\n- bread\n": ""]),
      "words.md": edited("words.md", ["shop closes at six": "market closes at ten"]),
      "overlap.md": edited(
        "overlap.md", merged.merging(["six": phoneWins ? "ten" : "five"]) { $1 }),
      "s.json": "{\"a\": 2, \"b\": 2}\n", "new.md": edited("old name.md", ["eggs": "ham"]),
      "phone's new name.md": edited("phone's old name.md", ["milk": "cream"]),
      "today.md": "# Monday\n\n## Tasks\n- call\n\n## Notes\n- from the laptop\n- more\n",
      "blank.md": template + "- written\n", "other.md": phoneWins ? "trip\n" : "soup\n",
    ]
    let files = try await cluster.settle {
      $0.filter { !$0.key.contains("conflict") } == expected && $0.count == expected.count + 2
    }
    #expect(
      files.first { $0.key.hasPrefix("other.sync") }?.value == (phoneWins ? "soup\n" : "trip\n"))
    #expect(try await laptop.sandbox.log().allSatisfy { !$0.overwritten })

    var alerts: [Substring] {
      (laptop.daemon?.errors ?? "").split(separator: "\n").filter { $0.contains("See `docwatch") }
    }
    try await eventually { alerts.count >= 2 }
    #expect(alerts.allSatisfy { $0.contains("w/overlap.md") || $0.contains("w/other.md") })

    let sides = phoneWins ? ["device 1", "device 0"] : ["device 0", "device 1"]
    try await eventually {
      let listed = try await laptop.sandbox.attempt("docwatch -C w conflicts").output
      return listed.contains("overlap.md (\(sides[0]), 2") && listed.contains(".md (\(sides[1]), 2")
    }
    #expect(
      try await laptop.sandbox.attempt("docwatch -C w resolve overlap.md --device tablet").status
        == 2)
    try await laptop.sandbox.run("docwatch -C w resolve overlap.md --device '\(sides[1])'")
    try await phone.edit("rm other.sync*")
    let chosen = edited("overlap.md", merged.merging(["six": phoneWins ? "five" : "ten"]) { $1 })
    try await cluster.settle { $0 == expected.merging(["overlap.md": chosen]) { $1 } }

    let log = try await laptop.sandbox.run("docwatch -C w log words.md")
    #expect(
      log.contains(phoneWins ? "sync (device 1)" : "merge (with device 1)")
        && log.contains("[inferred]") != phoneWins)
    try await laptop.sandbox.run(
      "cd w; docwatch undo $(docwatch log words.md -n 1 --json | jq -r .version)")
    let undone = edited("words.md", phoneWins ? ["six": "ten"] : ["shop": "market"])
    try await cluster.settle { $0["words.md"] == undone && $0.count == expected.count }
    #expect(try await !laptop.sandbox.run("docwatch -C w sync status").contains("sync enable"))
    #expect(alerts.count == 2)
    #expect(try await !laptop.killDaemon().contains("warning"))
  }

  @Test func whatThePhoneHasWrittenAndDeletesStaysDeleted() async throws {
    let cluster = try await Cluster(enabled: 1)
    try await cluster.share(["n.md": note])
    try await cluster[1].edit("echo Won. >> n.md")
    try await cluster.settle { $0["n.md"] == note + "Won.\n" }
    try await cluster[0].waitForStep(on: "n.md")
    try await race(
      cluster, laptop: ["sed -i s/milk/cream/ n.md"], phone: "sed -i s/Won/Lost/ n.md",
      phoneWins: false)
    let first = note.replacing("milk", with: "cream")
    try await cluster.settle { $0 == ["n.md": first + "Lost.\n"] }

    try await race(
      cluster, laptop: ["sed -i s/bread/rolls/ n.md"],
      phone: "sed -i '/Lost/d; s/Shopping/List/' n.md", phoneWins: false)
    let second = first.replacing("bread", with: "rolls").replacing("Shopping", with: "List")
    try await cluster.settle { $0 == ["n.md": second] }
  }

  /// Two devices do not lose in the same second on demand, so the test makes the phone's copy itself.
  @Test func aPhonesCopyOutlivesTheLaptopsOfTheSameName() async throws {
    let cluster = try await Cluster(["http", "http", "http"], enabled: 1)
    let (laptop, phone) = (cluster[0], cluster[2])
    try await cluster.share(["n.md": note])
    try await cluster.connect(2, false)
    try await phone.edit("sed s/bread/rolls/ n.md > ../edited")
    try await race(
      cluster, laptop: ["sed -i s/milk/cream/ n.md"], phone: "sed -i s/six/ten/ n.md",
      phoneWins: true)
    let find = "find w -name '*conflict*' -not -newermt 2000-01-01 -printf %f"
    try await eventually { try await laptop.sandbox.run(find) != "" }
    try await eventually { laptop.files["n.md"]?.contains(/cream[^$]*ten/) == true }
    try await laptop.killDaemon()

    try await phone.edit("mv ../edited \(laptop.sandbox.run(find))")
    try await cluster.connect(2, true)
    try await cluster.settle { $0.values.contains { $0.contains("rolls") } }
    try await laptop.startDaemon()
    let merged = note.replacing("milk", with: "cream").replacing("six", with: "ten")
    try await cluster.settle { $0 == ["n.md": merged.replacing("bread", with: "rolls")] }
  }

  /// The phone gets the first of two saves that history misses, so its copy does not show that it has deleted the second.
  @Test func savesThatHistoryHasMissedDoNotCountAsOne() async throws {
    let cluster = try await Cluster(enabled: 1)
    let (laptop, phone) = (cluster[0], cluster[1])
    try await cluster.share(["n.md": note])
    let lock = try laptop.sandbox.start(
      """
      exec sqlite3 -cmd '.timeout 10000' \(laptop.sandbox.store().folder)/history.sqlite \
        'BEGIN IMMEDIATE' '.shell touch locked; while [ -e locked ]; do sleep 0.05; done'
      """)
    try await eventually { laptop.sandbox.read("locked") != nil }
    let lines = [
      "The first thought of the day is this.\n", "A second one has come a little later.\n",
    ]
    try await laptop.edit("printf '\(lines[0])' >> n.md")
    try await eventually { phone.files["n.md"] == note + lines[0] }
    try await cluster.connect(1, false)
    try await phone.edit("sed -i s/milk/cream/ n.md")
    try await laptop.edit("printf '\(lines[1])' >> n.md")
    try await eventually { laptop.daemon?.errors.contains("keeps it locked") == true }
    try await laptop.sandbox.run("rm locked")
    try await lock.finish()
    try await laptop.waitForStep(on: "n.md")
    try await cluster.connect(1, true)
    try await cluster.settle {
      $0 == ["n.md": note.replacing("milk", with: "cream") + lines.joined()]
    }
  }

  @Test func anEditFollowsARenameThoughTheFirstWriteFails() async throws {
    let cluster = try await Cluster(enabled: 1)
    let (laptop, phone) = (cluster[0], cluster[1])
    try await cluster.share(["old.md": note])
    try await cluster.connect(1, false)
    try await phone.edit("mkdir done; mv old.md done/new.md")
    try await laptop.edit("mkdir done; sed -i s/milk/cream/ old.md")
    try await laptop.waitForStep(on: "old.md")
    let lock = try laptop.sandbox.start("exec flock w/done sh -c 'echo locked; exec cat'")
    _ = try await lock.nextLine()
    try await cluster.connect(1, true)
    try await eventually { laptop.daemon?.errors.contains("warning") == true }
    try await lock.finish()
    try await cluster.settle { $0["old.md"] == nil }
    try await eventually {
      phone.sandbox.read("w/done/new.md") == note.replacing("milk", with: "cream")
    }
  }

  @Test func aCopyWhoseTimeAHubHasRoundedIsCleared() async throws {
    let cluster = try await Cluster(enabled: 1)
    try await cluster.share(["n.md": note])
    try await cluster[1].edit("cp n.md ../copy; touch -d @$(stat -c %Y n.md) ../copy")
    try await cluster.share(["n.md": "All done.\n"])
    let copy = "n.sync-conflict-20250101-100000-ABCDEFG.md"
    try await cluster[1].edit("mv ../copy \(copy)")
    try await cluster.settle { $0 == ["n.md": "All done.\n"] }
    #expect(try await cluster[0].sandbox.run("docwatch -C w show \(copy)") == note)
  }

  @Test func aCopyThatIsOlderThanHistoryIsLeftUnlessItHasNothingNew() async throws {
    let machine = try await Cluster(["http"], enabled: 0)[0]
    let copy = ".sync-conflict-20250101-100000-ABCDEFG.md"
    for (name, text) in [
      ("a.md", note), ("a" + copy, note + "More.\n"), ("b.md", note), ("b" + copy, note),
    ] {
      try machine.sandbox.write(text, to: "w/\(name)")
    }
    try await machine.enable()
    try await machine.waitForStep(on: "a.md")
    try await eventually {
      machine.files == ["a.md": note, "a" + copy: note + "More.\n", "b.md": note]
    }
    try await machine.sandbox.run("docwatch -C w resolve --all --merge")
    #expect(machine.files == ["a.md": note + "More.\n", "b.md": note])
  }

  @Test func anUnsavedEditSurvivesADeliveryThatLacksItsBase() async throws {
    let cluster = try await Cluster(enabled: 1)
    try await cluster.share(["n.md": note])
    let container = try cluster[0].sandbox.patientContainer()
    let document = try container.open("n.md", default: "")
    try await cluster.connect(1, false)
    try await document.transact { $0 += "Take a bag.\nTake a list.\n" }
    document.value = note + "Take two bags.\n"
    try await cluster[1].edit("sed -i s/milk/cream/ n.md")
    try await cluster.connect(1, true)

    let expected = note.replacing("milk", with: "cream") + "Take two bags.\n"
    try await eventually { document.value == expected }
    try await container.close()
    try await cluster.settle { $0 == ["n.md": expected] }
  }

  /// Syncthing sets a delivery's time only after its rename. One that is read in between looks like a save made
  /// here, and so like a person's undoing of the save that it has replaced.
  @Test func aDeliveryThatWasReadBeforeItGotItsTimeUndoesNothing() async throws {
    let cluster = try await Cluster(enabled: 1)
    let (laptop, phone) = (cluster[0], cluster[1])
    try await laptop.rest("config/folders/notes", #"-X PATCH -d '{"maxConflicts": 0}'"#)
    try await cluster.share(["n.md": note])
    let container = try laptop.sandbox.container()
    let document = try container.open("n.md", default: "")
    func deliver(_ word: String) async throws {
      try await eventually { document.value.contains(word) }
      // Asking for the versions writes them to history.
      _ = try await document.versions()
    }
    // History goes on through the app, and the daemon takes it all in at once.
    laptop.daemon?.signal(SIGSTOP)
    try await phone.edit("sed -i '/milk/a - cream' n.md")
    try await deliver("cream")
    try await cluster.connect(1, false)
    try await document.transact { $0 += "Take a bag for the bottles.\n" }
    try await laptop.edit("true")
    try await phone.edit("sed -i '/eggs/a - butter' n.md")
    try await cluster.connect(1, true)
    try await deliver("butter")
    try await laptop.sandbox.run(
      """
      sqlite3 -cmd '.timeout 10000' \(laptop.sandbox.store().folder)/history.sqlite \
        'UPDATE versions SET mtime = time WHERE id = (SELECT max(id) FROM versions)'
      """)
    try await phone.edit("sed -i '/bread/a - cheese' n.md")
    try await deliver("cheese")
    try await container.close()
    laptop.daemon?.signal(SIGCONT)

    try await laptop.waitForStep(on: "n.md")
    let expected =
      note.replacing("- eggs\n- bread\n", with: "- cream\n- eggs\n- butter\n- bread\n- cheese\n")
      + "Take a bag for the bottles.\n"
    try await cluster.settle { $0 == ["n.md": expected] }
  }

  @Test func anUnsavedDeletionSurvivesIfAnotherCopyHasReplacedThatOfItsBase() async throws {
    let machine = try await Cluster(["http"])[0]
    let sandbox = machine.sandbox
    try await machine.killDaemon()
    try sandbox.write("milk\neggs\nbag\n", to: "w/n.md")
    let container = try sandbox.patientContainer()
    let document = try container.open("n.md", default: "")
    document.value = "milk\neggs\n"
    try sandbox.write("milk\neggs\n", to: "w/n.sync-conflict-20270101-090000-PHONE77.md")
    try await sandbox.run("printf 'cream\\neggs\\n' > new; mv new w/n.md")
    // A document that does not wait takes the delivery in during this pause.
    try await Task.sleep(for: .seconds(1))
    try await sandbox.run("printf 'cream\\neggs\\nbag\\n' > new; mv new w/n.md")
    try await container.close()
    #expect(sandbox.read("w/n.md") == "cream\neggs\n")
  }
}
