import DocwatchSync
import DocwatchSystem
import Foundation
import SyncModel
import TestSupport
import Testing

@testable import DocwatchSyncthing

/// Runs each scenario on two real Syncthings and on the model, and compares what they leave.
struct ModelCheckTests {
  /// A save on one of the two devices while they are apart, and its time in seconds after the start.
  private typealias Save = (device: Int, text: String?, time: Int)

  private static let scenarios: [String: [Save]] = [
    "one side": [(1, "b", 1), (1, "c", 2)],
    "later wins": [(0, "b", 2), (1, "c", 1)],
    "earlier save with a later time wins": [(1, "b", 5), (0, "c", 1)],
    "same bytes": [(0, "b", 1), (1, "b", 2)],
    // Syncthing would take this deletion for a rename if another file got the same bytes.
    "edit, then deletion": [(0, "d", -50), (1, nil, 0)],
    "deletion, then edit": [(1, nil, 0), (0, "b", 500)],
    "built on the loser's bytes": [(0, "b", 1), (1, "b", 2), (1, "c", 3)],
  ]

  /// What a device ends with: the file, the devices in its vector, and each copy with its maker and winner.
  private struct Outcome: Equatable {
    var text: String?
    var counters: Set<Device> = []
    var copies: [[String]] = []
  }

  @Test func theModelEndsAsSyncthingDoes() async throws {
    let cluster = try await Cluster(enabled: 0)
    let start = Int(Date().timeIntervalSince1970)
    for name in Self.scenarios.keys { try cluster[0].sandbox.write("a", to: "w/\(name)") }
    try await cluster[0].edit("touch -d @\(start - 100) *")
    try await cluster.settle { $0.count == Self.scenarios.count }
    try await cluster.connect(1, false)
    for (name, saves) in Self.scenarios {
      for save in saves {
        try await cluster[save.device].edit(
          save.text.map { "printf \($0) > \"\(name)\"; touch -d @\(start + save.time) \"\(name)\"" }
            ?? "rm \"\(name)\"")
      }
    }
    try await cluster.connect(1, true)
    let release: SyncthingModel.Release =
      try await cluster[0].rest("system/version").contains("\"v1.") ? .one : .two
    let expected = Self.scenarios.mapValues {
      modelled($0, on: cluster.machines.map(\.device), release, from: start)
    }
    var found: [String: Outcome] = [:]
    try await eventually("the model's \(expected); Syncthing has \(found)") {
      for name in Self.scenarios.keys { found[name] = try real(name, on: cluster[0]) }
      return found == expected && cluster[0].files == cluster[1].files
    }
  }

  private func real(_ name: String, on machine: Machine) throws -> Outcome {
    let root = BytePath(machine.sandbox.root)
    let syncthing = try Syncthing(home: root.appending("syncthing"), container: root.appending("w"))
    let copies = try machine.files.filter { $0.key.hasPrefix(name + ".sync-conflict") }.map {
      copy, text in
      [
        text, try syncthing.entry(of: BytePath(copy))?.local.modifiedBy ?? "",
        String(copy.suffix(7)),
      ]
    }
    let vector = try syncthing.entry(of: BytePath(name))?.local.vector ?? [:]
    return Outcome(text: machine.files[name], counters: Set(vector.keys), copies: copies)
  }

  private func modelled(
    _ saves: [Save], on devices: [Device], _ release: SyncthingModel.Release, from start: Int
  )
    -> Outcome
  {
    let folders = devices.map { SyncthingModel($0, release: release) }
    func save(_ save: Save) {
      let time = Timestamp(nanoseconds: (start + save.time) * 1_000_000_000)
      folders[save.device].now = Timestamp(nanoseconds: start * 1_000_000_000)
      folders[save.device].write(
        save.text.map { .text(Data($0.utf8)) }, to: World.document, modified: time)
      folders[save.device].scan(World.document)
    }
    func exchange() {
      for (own, other) in [(0, 1), (1, 0), (0, 1), (1, 0)].map({ (folders[$0], folders[$1]) }) {
        own.hear(from: other)
        for name in other.index.keys { own.pull(name, from: [other]) }
      }
    }
    save((0, "a", -100))
    exchange()
    saves.forEach(save)
    exchange()
    func text(_ name: String) -> String? {
      folders[0].disk[name]?.content.data.map { String(decoding: $0, as: UTF8.self) }
    }
    let copies = folders[0].disk.keys.filter(SyncthingModel.isCopy).map {
      [text($0) ?? "", folders[0].index[$0]?.modifiedBy ?? "", String($0.suffix(7))]
    }
    let vector = folders[0].index[World.document]?.vector ?? [:]
    return Outcome(text: text(World.document), counters: Set(vector.keys), copies: copies)
  }
}
