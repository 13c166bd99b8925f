import Foundation
import TestSupport
import Testing

/// The desktop's edits lose to the laptop's while its daemon is off.
struct ResolutionTests {
  private let note: String = "# Plans\n\nWe leave on Monday.\n\nWe stay a week.\n"
  private let added: String = "The desktop has thought of the tickets.\n"

  /// The desktop has records on all of its edits or on none. With some, it would be given a minute to tell of the rest.
  @Test(arguments: [true, false])
  func theLaptopMergesAloneAndWhatAPersonSettlesThereStands(hasRecords: Bool) async throws {
    let cluster = try await Cluster()
    let (laptop, desktop) = (cluster[0], cluster[1])
    let names = ["clean.md", "command.md", "hand.md", "pasted.md"]
    try await cluster.share(
      Dictionary(uniqueKeysWithValues: names.map { ($0, note + "\n\($0)\n") }))
    try await cluster.connect(1, false)
    try await desktop.edit(
      "sed -i s/Monday/Friday/ command.md hand.md pasted.md; printf '\n\(added)' | tee -a *.md")
    for name in names { try await desktop.waitForStep(on: name) }
    for name in names where hasRecords { try await desktop.waitForRecord(on: name) }
    try await desktop.killDaemon()
    for record in hasRecords ? [] : desktop.records {
      try await desktop.sandbox.run("rm w/.docwatch/\(record)")
    }
    try await laptop.edit("sed -i s/Monday/Sunday/ *.md")
    try await cluster.connect(1, true)

    func sunday(_ name: String) -> String {
      note.replacing("Monday", with: "Sunday") + "\n\(name)\n"
    }
    try await eventually("the laptop's merges; \(cluster.description)") {
      laptop.files.count == 7 && names.allSatisfy { laptop.files[$0] == sunday($0) + "\n" + added }
    }
    try laptop.sandbox.write(sunday("hand.md"), to: "w/hand.md")
    try laptop.sandbox.write(added + "\n" + sunday("pasted.md"), to: "w/pasted.md")
    try await laptop.edit("docwatch resolve command.md --mine; rm hand.sync* pasted.sync*")
    let settled = laptop.files
    try await eventually { desktop.files == settled }
    try await desktop.startDaemon()
    for name in names { try await desktop.waitForStep(on: name) }
    #expect(try await cluster.settle() == settled && settled.count == 4)
  }

  /// The desktop comes back without a link, and merges what the person has rejected.
  @Test func aResolutionStandsAgainstAMergeThatWasMadeWithoutKnowingOfIt() async throws {
    let cluster = try await Cluster()
    let (laptop, desktop) = (cluster[0], cluster[1])
    try await cluster.share(["n.md": note])
    try await cluster.connect(1, false)
    try await desktop.edit("printf '\n\(added)' >> n.md")
    try await laptop.edit("sed -i s/Monday/Sunday/ n.md")
    for machine in cluster.machines {
      try await machine.waitForStep(on: "n.md")
      try await machine.killDaemon()
    }
    try await cluster.connect(1, true)
    try await eventually { laptop.files.count == 2 }
    try await cluster.connect(1, false)
    try await laptop.sandbox.run("docwatch -C w resolve n.md --mine")
    for machine in cluster.machines { try await machine.startDaemon() }
    let chosen = note.replacing("Monday", with: "Sunday")
    try await eventually { desktop.files == ["n.md": chosen + "\n" + added] }
    try await cluster.connect(1, true)
    try await cluster.settle { $0 == ["n.md": chosen] }
  }

  /// The copy comes and goes while both daemons are down. The new mode makes the file's last change later than its last version.
  @Test func aCopyThatWasDeletedUnseenIsOneDecisionHoweverLongThatWaits() async throws {
    let cluster = try await Cluster()
    let (laptop, desktop) = (cluster[0], cluster[1])
    try await cluster.share(["n.md": note])
    try await cluster.connect(1, false)
    try await laptop.edit("sed -i s/Monday/Sunday/ n.md")
    try await laptop.waitForStep(on: "n.md")
    for machine in cluster.machines { try await machine.killDaemon() }
    try await desktop.edit("sed -i s/Monday/Friday/ n.md")
    try await cluster.connect(1, true)
    try await eventually { desktop.files.count == 2 }
    try await laptop.edit("rm n.sync*; docwatch add; sleep 0.1; chmod 600 n.md")
    try await laptop.startDaemon()

    let summary = "select(.isIdle) | [.nodes[].more.settles // [] | length] | add"
    try await eventually("the decision; \(cluster.description)") {
      try await laptop.sandbox.run(
        "jq '\(summary)' w/.docwatch/\(laptop.device)/*; true"
      ) == "1\n"
    }
    try await desktop.startDaemon()
    try await cluster.settle { $0 == ["n.md": note.replacing("Monday", with: "Friday")] }
  }
}
