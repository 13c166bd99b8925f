import DocwatchMerge
import DocwatchSystem

/// Renames that neither the kernel nor an inode tells of. After `mv a b; sed -i s/x/y/ b` there is a new file
/// `b` and no `a`, and only the content shows that they are one.
extension HistoryTransaction {
  package typealias Rename = (deletion: DocumentVersion, creation: DocumentVersion)

  /// How many bytes of deleted files are compared, and how many of new ones.
  private static let comparedBytes: Int = 16 << 20
  /// A pair of words that more deleted files have says nothing about which one a new file is.
  private static let mostHolders: Int = 16

  /// Pairs files that were deleted and files that were created, after the version `number`: first those with
  /// the same content, then those that share half of their pairs of words.
  package func likelyRenames(after number: Int) throws -> [Rename] {
    let condition =
      "p.head > ?1 AND v.id = p.head AND v.event = ?2 AND +v.time > ?3 AND NOT p.is_conflict"
    let checkpoint = try lastCheckpointTime()
    let deletions = try versions(where: condition, number, "deleted", checkpoint)
    if deletions.isEmpty { return [] }
    let creations = try versions(where: condition, number, "created", checkpoint).filter(
      Self.canShowRename)
    if creations.isEmpty { return [] }

    var departed: [ContentHash: [(deletion: DocumentVersion, last: DocumentVersion)]] = [:]
    for deletion in deletions {
      guard let last = try deletion.parent.flatMap(Int.init).flatMap(version),
        Self.canShowRename(last),
        let hash = last.hash
      else { continue }
      departed[hash, default: []].append((deletion, last))
    }
    var (renames, unpaired): ([Rename], [DocumentVersion]) = ([], [])
    for creation in creations {
      guard let hash = creation.hash, let count = departed[hash]?.count, count > 0 else {
        unpaired.append(creation)
        continue
      }
      let namesake = departed[hash]?.suffix(Self.mostHolders).lastIndex {
        $0.last.bytePath.name == creation.bytePath.name
      }
      if let pair = departed[hash]?.remove(at: namesake ?? count - 1) {
        renames.append((pair.deletion, creation))
      }
    }
    let rest = departed.values.joined().sorted { $0.deletion.number < $1.deletion.number }
    return try renames
      + resembling(rest.map(\.last), unpaired).map { (rest[$0].deletion, unpaired[$1]) }
  }

  /// Makes the two versions the ends of a rename, unless something has happened at either path since.
  package func join(_ rename: Rename) throws {
    let ends = [rename.deletion, rename.creation]
    guard
      try ends.allSatisfy({
        try newest(at: $0.bytePath) == $0 && $0.timestamp > lastCheckpointTime()
      })
    else { return }
    let update = """
      UPDATE versions SET event = ?, time = ?, other_path = (SELECT id FROM paths WHERE name = ?) WHERE id = ?
      """
    let time = max(rename.deletion.timestamp, rename.creation.timestamp)
    try database.run(update, "moved", time, rename.creation.bytePath, rename.deletion.number)
    try database.run(update, "renamed", time, rename.deletion.bytePath, rename.creation.number)
  }

  /// Files of a few bytes are alike by chance, and a link has another file's content.
  private static func canShowRename(_ version: DocumentVersion) -> Bool {
    version.hasContent && version.size ?? 0 > 4 && version.link == nil
  }

  /// Positions in the two lists, the most alike first, and each at most once.
  private func resembling(_ old: [DocumentVersion], _ new: [DocumentVersion]) throws -> [(Int, Int)]
  {
    if old.isEmpty || new.isEmpty { return [] }
    var (holders, sizes): ([UInt64: [Int]], [Int: Int]) = ([:], [:])
    try forEachPairSet(of: old) { index, pairs in
      sizes[index] = pairs.count
      for pair in pairs where holders[pair]?.count ?? 0 <= Self.mostHolders {
        holders[pair, default: []].append(index)
      }
    }
    var matches: [(likeness: Double, old: Int, new: Int)] = []
    try forEachPairSet(of: new) { index, pairs in
      var shared: [Int: Int] = [:]
      for case let files? in pairs.lazy.map({ holders[$0] }) where files.count <= Self.mostHolders {
        for file in files { shared[file, default: 0] += 1 }
      }
      for (file, count) in shared {
        let likeness = Double(2 * count) / Double(pairs.count + sizes[file, default: 0])
        if likeness >= 0.5 { matches.append((likeness, file, index)) }
      }
    }
    var (takenOld, takenNew) = (Set<Int>(), Set<Int>())
    return matches.sorted(by: >).compactMap { match in
      guard !takenOld.contains(match.old), takenNew.insert(match.new).inserted else { return nil }
      takenOld.insert(match.old)
      return (match.old, match.new)
    }
  }

  private func forEachPairSet(of versions: [DocumentVersion], _ visit: (Int, Set<UInt64>) -> Void)
    throws
  {
    var room = Self.comparedBytes
    for (index, version) in versions.enumerated() where version.size ?? 0 <= room {
      room -= version.size ?? 0
      guard let text = try intactContent(of: version).flatMap({ FileDiff.text(of: [UInt8]($0)) })
      else { continue }
      var pairs = Set<UInt64>()
      text.forEachWordPair(in: text.indices) { pairs.insert($0) }
      visit(index, pairs)
    }
  }
}
