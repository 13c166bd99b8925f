import DocwatchSync
import Foundation

/// One random run of a `World`: people edit while devices pause and daemons are killed, and then all settles.
package struct Schedule {
  package enum Fault: String, CaseIterable, Sendable {
    /// An edit that a device with Docwatch has seen is in neither the file nor a copy.
    case lost
    case doubled
    /// The devices differ in the end, go on for ever, or leave records.
    case unsettled
    /// A daemon remembers something twice. In a longer run, its state could grow without end.
    case hoarded
  }

  package private(set) var faults: Set<Fault> = []
  /// How many deleted lines are back, and how many conflict copies are left. Neither loses anything.
  package private(set) var revivedLines: Int = 0
  package private(set) var copies: Int = 0
  package let world: World
  /// Whether no edits overlap, and no daemon is killed.
  private let isEveryday: Bool

  package init(seed: UInt64, isTraced: Bool = false) {
    world = World(seed: seed, isTraced: isTraced)
    var people = People(in: world)
    _ = world.settle()
    isEveryday = world.random.below(4) == 0
    // Now and then one is so long that old versions are forgotten.
    for _ in 0..<(world.random.below(2000) == 0 ? 90 : 4 + world.random.below(9)) {
      disturb()
      if !isEveryday, world.random.below(6) == 0 { people.resolve() }
      people.edit(isPolite: isEveryday)
      world.pass(.milliseconds(world.random.pick([0, 0, 200, 1000, 4000])))
      let moves = world.random.pick([0, 3, 10, 30, 100])
      for _ in 0..<moves where !world.move() { break }
      if world.random.below(8) == 0 { _ = world.settle() }
    }
    world.paused = []
    for case let daemon? in world.daemons where !daemon.isRunning { daemon.start() }
    if !world.settle() { faults.insert(.unsettled) }
    judge(people)
  }

  private func disturb() {
    let device = world.random.pick(world.editors)
    let (daemon, name) = (world.daemons[device], world.folders[device].id)
    switch world.random.below(12) {
    case 0..<3:
      world.paused.insert(device)
      world.note(.pause)
      world.log("\(name) leaves")
    case 3..<7:
      world.paused.remove(device)
      world.log("\(name) is connected")
    case 7 where !isEveryday && daemon?.isRunning == true:
      world.note(daemon?.effects.isEmpty == true ? .kill : .killDuringEffects)
      daemon?.kill()
      world.log("\(name) is killed")
    case 8..<12 where daemon?.isRunning == false:
      daemon?.start()
      world.log("\(name) starts")
    default: break
    }
  }

  private mutating func judge(_ people: People) {
    let files = world.folders[0].disk.mapValues(\.content)
    let isAlike = world.folders.allSatisfy { $0.disk.mapValues(\.content) == files }
    if !isAlike || files.values.contains(where: { $0.data == nil }) { faults.insert(.unsettled) }
    if world.daemons.contains(where: { $0?.hasListedTwice == true }) { faults.insert(.hoarded) }
    let inFile = People.marks(in: files[World.document]?.data)
    if Set(inFile).count != inFile.count { faults.insert(.doubled) }
    let lost = people.marksToKeep.subtracting(files.values.flatMap { People.marks(in: $0.data) })
    if !lost.isEmpty { faults.insert(.lost) }
    revivedLines = people.deleted.intersection(inFile).count
    copies = files.keys.count { $0 != World.document }
    for index in world.folders.indices {
      for name in world.folders[index].disk.keys.sorted() {
        world.log("END \(world.folders[index].id) \(world.describe(name, at: index))")
      }
    }
    world.log("lost \(lost.sorted()), back \(people.deleted.intersection(inFile).sorted())")
  }
}
