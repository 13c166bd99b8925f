import Docwatch
import Foundation
import TestSupport
import Testing

struct MergeAcrossDevicesTests {
  private let note: String = "one\ntwo\nthree\nfour\nfive\n"

  /// The daemon is held up, so that it misses the deliveries as it does those that last a millisecond. Each wins a conflict.
  /// One save gets the time of its delivery. The other is a person's, who prefers the version that has lost.
  @Test func aSaveThatCrossesADeliveryLosesNoEditOfTheOtherDevice() async throws {
    let cluster = try await Cluster()
    let (laptop, desktop, names) = (cluster[0], cluster[1], ["a.md", "b.md"])
    try await cluster.share(["a.md": note, "b.md": note])
    try await cluster.connect(1, false)
    for (machine, edit) in [(laptop, "s/three/THREE/"), (desktop, "s/five/FIVE/")] {
      try await machine.edit("sed -i \(edit) *.md")
      for name in names { try await machine.waitForStep(on: name) }
    }
    try await laptop.sandbox.run("cd w; for name in *.md; do sed s/one/ONE/ $name > ../$name; done")
    // On a slow machine, the desktop's daemon would otherwise merge in the meantime.
    for machine in cluster.machines { machine.daemon?.signal(SIGSTOP) }
    try await cluster.connect(1, true)
    try await eventually { names.allSatisfy { laptop.files[$0]?.contains("FIVE") == true } }
    // A scan waits until Syncthing has logged its deliveries.
    try await laptop.edit("true")
    try await laptop.edit(
      #"touch -d "$(stat -c %z a.md)" ../a.md; mv ../a.md .; sleep 0.6; cat ../b.md > b.md"#)
    for machine in cluster.machines { machine.daemon?.signal(SIGCONT) }
    try await cluster.settle {
      $0 == ["a.md": "ONE\ntwo\nTHREE\nfour\nFIVE\n", "b.md": "ONE\ntwo\nTHREE\nfour\nfive\n"]
    }
  }

  /// Syncthing sets a delivery's time after the rename, and so can set it on a save that has followed.
  @Test func aSaveWithTheSizeAndTimeOfADeliveryReachesTheOtherDevice() async throws {
    let cluster = try await Cluster()
    let laptop = cluster[0]
    try await cluster.share(["n.md": note])
    laptop.daemon?.signal(SIGSTOP)
    try await cluster[1].edit("sed -i s/five/FIVE/ n.md")
    try await eventually { laptop.files["n.md"]?.contains("FIVE") == true }
    try await laptop.edit("true")
    try await laptop.edit("sed s/one/ONE/ n.md > ../new; touch -r n.md ../new; cp -p ../new n.md")
    laptop.daemon?.signal(SIGCONT)
    try await cluster.settle { $0 == ["n.md": "ONE\ntwo\nthree\nfour\nFIVE\n"] }
  }

  @Test func disconnectedEditsAreMergedAndThenAllIsSilent() async throws {
    let cluster = try await Cluster(["https", "unix"])
    let name = "a + b & c%20.md"
    try await cluster.share([
      name: note, "s.json": "{\"a\": 1, \"b\": 1}\n", "gone.md": note, "gone too.md": note,
    ])
    let container = try cluster[0].sandbox.container()
    let document = try container.open(name, default: "")
    try await cluster.connect(1, false)
    try await document.transact { $0 = $0.replacing("one", with: "ONE") }
    try await cluster[0].edit("docwatch set s.json a 2; echo kept >> gone.md")
    try await cluster[1].edit("sed -i s/five/FIVE/ a*; docwatch set s.json b 2; rm gone*")
    try await cluster[0].edit("echo kept >> 'gone too.md'")
    try await cluster.connect(1, true)

    let merged = "ONE\ntwo\nthree\nfour\nFIVE\n"
    let expected = [
      name: merged, "s.json": "{\"a\": 2, \"b\": 2}\n", "gone.md": note + "kept\n",
      "gone too.md": note + "kept\n",
    ]
    try await cluster.settle { $0 == expected }
    try await eventually { document.value == merged }
    #expect(
      try await cluster[0].sandbox.log("'\(name)'").map(\.origin).suffix(3) == [
        "app", "sync", "merge",
      ])

    // The last deletions of records may still be on their way.
    func activity() async throws -> [String] {
      var all: [String] = []
      for machine in cluster.machines {
        all.append(try await machine.rest("events/disk?since=0&timeout=0"))
      }
      return all
    }
    try await Task.sleep(for: .milliseconds(500))
    try await cluster.settle()
    let before = try await activity()
    try await Task.sleep(for: .seconds(1))
    #expect(try await activity() == before)
    for machine in cluster.machines {
      #expect(try await machine.sandbox.log().allSatisfy { !$0.overwritten })
      #expect(try await !machine.killDaemon().contains("warning"))
    }
    try await container.close()
  }

  @Test func overlapsAndBinaryFilesKeepBothVersions() async throws {
    let cluster = try await Cluster()
    try await cluster.share(["n.md": note, "b.bin": "\0one\ntwo\nthree\n"])
    try await cluster.connect(1, false)
    try await cluster[0].edit("sed -i s/two/mine/ n.md; sed -i s/one/1/ b.bin; echo a > new")
    try await cluster[1].edit("sed -i s/two/yours/ n.md; sed -i s/three/3/ b.bin; echo b > new")
    try await cluster.connect(1, true)
    let files = try await cluster.settle { $0.count == 6 }
    #expect(
      Set(files.values).isSuperset(of: [
        "a\n", "b\n", "\01\ntwo\nthree\n", "\0one\ntwo\n3\n", note.replacing("two", with: "mine"),
      ]))
    #expect(
      try await cluster[1].sandbox.attempt("docwatch -C w conflicts").output.split(separator: "\n")
        .count == 3)
    try await cluster[1].sandbox.run(
      "cd w; docwatch resolve n.md --theirs; docwatch resolve b.bin --mine; docwatch resolve new --mine"
    )
    try await cluster.settle { $0.count == 3 && $0["n.md"] == note.replacing("two", with: "mine") }
  }

  @Test func eachFileMergesAsItsSyntaxSays() async throws {
    let cluster = try await Cluster()
    let rules = "state.json merge=newest\nkeep.md merge=never\n"
    for machine in cluster.machines {
      try machine.sandbox.write(rules, to: "w/.docwatchattributes")
    }
    try await cluster.share([
      "state.json": "[1]\n", "keep.md": note, "a.yml": "a: &x [1]\nb: *x\n",
    ])
    try await cluster.connect(1, false)
    try await cluster[0].edit(
      "echo '[0, 1]' > state.json; sed -i s/one/1/ keep.md; sed -i 's/1/0, 1/' a.yml")
    try await cluster[1].edit(
      "echo '[1, 2]' > state.json; sed -i s/five/5/ keep.md; sed -i 's/1/1, 2/' a.yml")
    try await cluster.connect(1, true)
    let expected = [
      "[1, 2]\n", "a: &x [0, 1, 2]\nb: *x\n", note.replacing("one", with: "1"),
      note.replacing("five", with: "5"),
    ]
    try await cluster.settle { $0.values.sorted() == expected.sorted() }
    #expect(try await cluster[0].sandbox.log("state.json").count >= 3)
  }

  @Test func aStaleSaveOnAPeerWithoutDocwatchIsFlaggedHere() async throws {
    let cluster = try await Cluster(enabled: 1)
    try await cluster.share(["n.md": note])
    try await cluster[0].edit("echo '- buy milk' >> n.md")
    try await cluster.settle { $0["n.md"] == note + "- buy milk\n" }
    try await cluster[1].edit("printf '\(note)- buy bread\n' > n.md")
    try await cluster.settle { $0["n.md"] == note + "- buy bread\n" }
    try await eventually {
      try await cluster[0].sandbox.log("n.md").map(\.overwritten) == [false, true, false]
    }
  }

  /// The loser's daemon sees neither the delivery that it built on, nor its own edit.
  @Test func editsMadeWhileTheDaemonsWereDownAreMerged() async throws {
    let cluster = try await Cluster()
    try await cluster.share(["n.md": note, "resolved": note])
    try await cluster[0].killDaemon()
    try await cluster[1].sandbox.run("echo passing >> w/n.md")
    try await eventually {
      cluster[0].files["n.md"] == note + "passing\n" && !cluster[0].records.isEmpty
    }
    try await cluster.connect(1, false)
    try await cluster[1].killDaemon()
    try await cluster[0].edit("sed -i s/one/ONE/ n.md resolved")
    try await cluster[1].edit("sed -i /passing/d n.md; echo six >> resolved")
    try await cluster.connect(1, true)
    try await eventually { cluster[0].files.count == 4 }
    try await cluster[0].sandbox.run("docwatch -C w resolve resolved --mine")
    try await cluster[0].startDaemon()
    try await cluster[1].startDaemon()
    try await cluster.settle {
      $0 == ["n.md": note.replacing("one", with: "ONE"), "resolved": note + "six\n"]
    }
  }

  @Test func aSaveThatAnAppHasRecordedWhileTheDaemonWasDownNeedsNoGuess() async throws {
    let cluster = try await Cluster()
    try await cluster.share(["n.md": note])
    let container = try cluster[0].sandbox.container()
    let document = try container.open("n.md", default: "")
    for machine in cluster.machines { try await machine.killDaemon() }
    try await cluster.connect(1, false)
    try await document.transact { $0 += "six\n" }
    try await cluster[0].edit("echo seven >> n.md")
    try await eventually { document.value.hasSuffix("seven\n") }
    try await document.transact { $0 += "eight\n" }
    try await cluster[0].edit("true")
    try await cluster[1].edit("sed -i s/one/ONE/ n.md")
    try await cluster.connect(1, true)
    try await eventually { document.value.hasPrefix("ONE") }
    for machine in cluster.machines { try await machine.startDaemon() }

    try await cluster.settle {
      $0 == ["n.md": note.replacing("one", with: "ONE") + "six\nseven\neight\n"]
    }
    for machine in cluster.machines {
      #expect(try await !machine.sandbox.run("docwatch -C w log n.md").contains("[inferred]"))
    }
    try await container.close()
  }

  /// Each file is a case of its own. They share the devices, which take seconds to reconnect.
  @Test func revertsModesAndDeletionsAreEditsLikeAnyOther() async throws {
    let cluster = try await Cluster()
    let names = ["put back", "toggled", "mode", "twice gone", "locked"]
    try await cluster.share(Dictionary(uniqueKeysWithValues: names.map { ($0, note) }))
    try await cluster[1].edit("chmod +x mode")
    try await eventually { try await cluster[0].sandbox.attempt("test -x w/mode").status == 0 }
    try await cluster.connect(1, false)
    try await cluster[0].edit(
      "cp -p put* ../backup; echo regret >> put*; sed -i s/one/ONE/ toggled locked")
    try await cluster[1].edit("sed -i s/one/ONE/ toggled")
    for (machine, name) in [(cluster[0], "put back"), (cluster[1], "toggled")] {
      try await machine.waitForStep(on: name)
    }
    try await cluster[0].edit("cp -p ../backup put*; rm mode twice*")
    try await cluster[1].edit(
      "sed -i s/one/ONE/ put*; sed -i s/ONE/one/ toggled; rm twice*; echo six >> locked; chmod 444 locked"
    )
    try await cluster.connect(1, true)
    let edited = note.replacing("one", with: "ONE")
    let files = try await cluster.settle {
      $0.count == 4 && $0["toggled"] == edited && $0["put back"] == edited
    }
    #expect(files["locked"] == note + "six\n")
    #expect(files.first { $0.key.hasPrefix("locked.") }?.value == edited)
  }

  /// Syncthing enters the new modes in its index only after it has set them all.
  @Test func aDeletionStandsAfterAnotherDeviceHasChangedTheMode() async throws {
    let cluster = try await Cluster()
    let names = (1...60).map { "n\($0).md" }
    try await cluster.share(Dictionary(uniqueKeysWithValues: names.map { ($0, note + $0) }))
    try await cluster[1].edit("chmod +x *.md")
    for name in names {
      try await cluster[0].waitForState(of: name) { $0.currentVersion.vector?.count == 2 }
    }
    try await cluster[0].edit("rm *.md")
    try await cluster.settle(\.isEmpty)
    for machine in cluster.machines { #expect(machine.daemon?.errors.contains("Merged") == false) }
  }

  @Test func aStoppedOrPausedSyncthingIsOneWarningAndCaughtUpWith() async throws {
    let cluster = try await Cluster()
    try await cluster.share(["n.md": note])
    try await cluster[0].stopSyncthing()
    for word in ["one", "two"] {
      try await cluster[0].sandbox.run(
        "sed -i s/\(word)/\(word.uppercased())/ w/n.md; docwatch -C w status")
    }
    try await eventually {
      try await cluster[0].sandbox.run("docwatch -C w status").contains("it is not running")
    }
    for word in ["four", "five"] {
      try await cluster[1].edit("sed -i s/\(word)/\(word.uppercased())/ n.md")
    }
    try await cluster[0].startSyncthing()
    try await cluster.settle { $0 == ["n.md": "ONE\nTWO\nthree\nFOUR\nFIVE\n"] }
    #expect(cluster[0].daemon?.errors.ranges(of: "warning").count == 1)

    try await cluster[1].rest("config/folders/notes", #"-X PATCH -d '{"paused":true}'"#)
    try cluster[1].sandbox.write("new\n", to: "w/later")
    try await eventually {
      try await cluster[1].sandbox.run("docwatch -C w status").contains("is paused")
    }
    try await cluster[1].rest("config/folders/notes", #"-X PATCH -d '{"paused":false}'"#)
    try await eventually {
      try await !cluster[1].sandbox.run("docwatch -C w status").contains("Cannot")
    }
    #expect(
      try await cluster[1].rest("db/file?folder=notes&file=later").contains(cluster[1].device))
  }
}
