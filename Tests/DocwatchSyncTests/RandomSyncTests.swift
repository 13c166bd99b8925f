import Docwatch
import Foundation
import TestSupport
import Testing

struct RandomSyncTests {
  private enum Occurrence: CaseIterable {
    case keySet, appendByApp, appendByShell, insertion, removal, daemonKilled, linkDropped
  }

  /// Apps on three machines add and delete lines and keys, while links drop and daemons are killed.
  ///
  /// No two edits truly overlap. All append to the note at one place, and each other line has a
  /// heading to itself, since deleting a line and adding one beside it would be an edit of it.
  @Test func threeDevicesLoseNothing() async throws {
    var random = SeededRandom()
    let cluster = try await Cluster(["http", "http", "http"])
    let steps = Array(0..<rounds(80))
    let headings = steps.shuffled(using: &random).map { "# \($0)" } + ["# end"]
    var alive = Set(headings)
    try await cluster.share(["n.md": headings.map { $0 + "\n" }.joined(), "s.json": "{}\n"])
    let containers = try cluster.machines.map { try $0.sandbox.container() }
    let notes = try containers.map { try $0.open("n.md", default: "") }
    let tables = try containers.map { try $0.open("s.json", default: [String: Int]()) }
    var keys: [String: Int] = [:]
    var offline: Int?
    let tally = Tally<Occurrence>()
    // Whatever the seed, a daemon is killed, a link drops, and a shell appends behind that link.
    let (forcedKill, forcedDrop) = (steps.count / 4, steps.count / 2)

    for step in steps {
      let (device, kind, place) = (random.below(3), random.below(10), random.below(1 << 30))
      let (index, choice) = step == forcedDrop + 1 ? (offline ?? device, 2) : (device, kind)
      if choice < 2 {
        let key = "device\(index) key\(place % 10)"
        // A key that this device has set is set again only once it is seen to have arrived here.
        let expected = keys[key]
        let isSet = try await tables[index].transact { table in
          guard table[key] == expected else { return false }
          table[key] = step
          return true
        }
        if isSet { keys[key] = step }
        tally.count(.keySet, if: isSet)
      } else if choice < 4 {
        if index == offline {
          try await cluster[index].sandbox.run("echo appended\(step) >> w/n.md")
          tally.count(.appendByShell)
        } else {
          try await notes[index].transact { $0 += "appended\(step)\n" }
          tally.count(.appendByApp)
        }
        alive.insert("appended\(step)")
      } else {
        let removed = try await notes[index].transact { text -> String? in
          var lines = text.split(separator: "\n").map(String.init)
          defer { text = lines.map { $0 + "\n" }.joined() }
          let added = lines.indices.filter { lines[$0].hasPrefix("line") }
          if choice < 6, !added.isEmpty { return lines.remove(at: added[place % added.count]) }
          lines.insert("line\(step)", at: try #require(lines.firstIndex(of: "# \(step)")))
          return nil
        }
        if let removed { alive.remove(removed) } else { alive.insert("line\(step)") }
        tally.count(removed == nil ? .insertion : .removal)
      }
      try await Task.sleep(for: .milliseconds(random.pick([0, 5, 20, 50, 150])))

      let machine = cluster[random.below(3)]
      let roll = random.below(100)
      if step == forcedKill, machine.daemon == nil { try await machine.startDaemon() }
      switch step == forcedKill ? 0 : step == forcedDrop ? 14 : roll {
      case 0..<2:
        let daemon = machine.daemon
        try await machine.killDaemon()
        tally.count(.daemonKilled, if: try await daemon?.finish().status == -SIGKILL)
      case 2..<14: if machine.daemon == nil { try await machine.startDaemon() }
      case 14..<16 where offline == nil:
        offline = index
        try await cluster.connect(index, false)
        tally.count(.linkDropped)
      case 16..<22: if let index = offline.take() { try await cluster.connect(index, true) }
      default: break
      }
    }
    if let offline { try await cluster.connect(offline, true) }
    for machine in cluster.machines where machine.daemon == nil { try await machine.startDaemon() }

    // Agreement counts once it has lasted: a version can be on its way with no record yet. A merged copy stays for some seconds.
    var files = try await cluster.settle { $0.count == 2 }
    for _ in 0..<10 {
      try await Task.sleep(for: .seconds(1))
      let again = try await cluster.settle { $0.count == 2 }
      if again == files { break }
      files = again
    }
    let lines = (files["n.md"] ?? "").split(separator: "\n").map(String.init)
    #expect(files.keys.sorted() == ["n.md", "s.json"], "\(cluster.description)")
    var logs = ""
    for machine in cluster.machines where Set(lines) != alive {
      logs += try await machine.sandbox.run("docwatch -C w log -p -n 25")
    }
    #expect(alive.subtracting(lines) == [], "lost; \(cluster.description)\n\(logs)")
    #expect(Set(lines).subtracting(alive) == [], "back")
    #expect(lines.count == Set(lines).count, "doubled")
    #expect(
      try JSONDecoder().decode([String: Int].self, from: Data((files["s.json"] ?? "").utf8)) == keys
    )
    for container in containers { try await container.close() }
    try tally.requireEveryKind()
  }
}
