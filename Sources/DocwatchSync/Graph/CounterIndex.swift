/// Finds the earlier versions that a version's vector leads to, without going through all of them.
struct CounterIndex {
  private struct Key: Hashable {
    let device: Device
    let number: UInt64
  }

  /// By their author and that one's counter.
  private var byOwnCounter: [Key: [Version]] = [:]
  /// For each device in their vectors, by the sum of the other counters, which that device's saves leave alone.
  private var byOtherCounters: [Key: [Version]] = [:]
  /// By the sum of all counters, which a further device's first save leaves alone.
  private var byAllCounters: [UInt64: [Version]] = [:]
  /// Those that have lost, and whose parent is certain.
  private let lost: [Version]

  init(_ versions: some Sequence<Version>) {
    let counted = versions.filter { $0.vector != nil }
    lost = counted.filter { $0.notes.hasLost && $0.isExact }
    for version in counted {
      let vector = version.vector ?? [:]
      if let own = vector[version.author] {
        byOwnCounter[Key(device: version.author, number: own), default: []].append(version)
      }
      let sum = vector.values.reduce(0, &+)
      byAllCounters[sum, default: []].append(version)
      for (device, counter) in vector where counter > 0 {
        byOtherCounters[Key(device: device, number: sum &- counter), default: []].append(version)
      }
    }
  }

  /// The version from which only its author's counter has risen, if there is just one.
  func directParent(of node: Version) -> Version? {
    guard let vector = node.vector else { return nil }
    let others = vector.values.reduce(0, &+) &- (vector[node.author] ?? 0)
    let alike = byOtherCounters[Key(device: node.author, number: others)] ?? []
    let earlier = (alike + byAllCounters[others, default: []]).filter {
      vector.follows($0.vector ?? [:], on: node.author)
    }
    let own = earlier.filter { $0.author == node.author }
    if !own.isEmpty {
      // After a loss its device can get the version before back, and save on that. Docwatch would tell.
      guard let last = Self.latest(of: own) else { return nil }
      let hasLostSince = lost.contains {
        ($0.id == last.id || $0.after == last.id && $0.id < node.id) && $0.author == node.author
          && $0.id != node.id
      }
      return hasLostSince ? nil : last
    }
    let standing = earlier.filter { !$0.notes.hasLost }
    return standing.count == 1 ? standing[0] : nil
  }

  /// The versions whose own counters a version still has.
  func owners(ofCountersIn node: Version) -> [Version] {
    guard let vector = node.vector else { return [] }
    return vector.sorted(by: <).filter { $0.key != node.author }.compactMap { author, counter in
      let found = (byOwnCounter[Key(device: author, number: counter)] ?? []).filter {
        vector.covers($0.vector ?? [:])
      }
      return found.count == 1 ? found[0] : nil
    }
  }

  /// Of one author's versions. Nil if it has used the highest counter twice.
  private static func latest(of versions: [Version]) -> Version? {
    let highest = versions.compactMap { $0.vector?[$0.author] }.max()
    let found = versions.filter { $0.vector?[$0.author] == highest }
    return found.count == 1 ? found.first : nil
  }
}
