import DocwatchHistory
import DocwatchSystem

/// What this device remembers of one file's sync. It is kept in history's database, as JSON.
package struct FileState: Equatable, Sendable {
  /// A change that is being written. The next look at the file tells whether it was.
  struct Intent: Codable, Equatable {
    /// Nil for a removal.
    let hash: ContentHash?
    let replaces: ContentHash?
    let includes: [Version.ID]
    var notes: Version.Notes?
  }

  /// A version that has been left out of the file.
  struct Wait: Codable, Equatable {
    let version: Version.ID
    let since: Timestamp
    /// If it descends from a version that was waiting already: when that wait began.
    var earlierSince: Timestamp?
    /// When the other devices were first asked for a content that its merge needs.
    var askedAt: Timestamp?

    /// Since when the file has lacked some of its edits.
    var lackingSince: Timestamp { earlierSince ?? since }
  }

  /// One of Syncthing's conflict copies that is still there, or was when last seen.
  package struct KnownCopy: Codable, Equatable, Sendable {
    package let name: BytePath
    /// The version that it holds.
    package let id: Version.ID
    /// The copy's own vector, not that version's.
    var vector: Vector?
    /// Whether it is this daemon that has removed it, if it is gone.
    var isBeingRemoved: Bool = false
    /// Since when another Docwatch device has had to tell why it has deleted it.
    var deletedAt: Timestamp?
    /// The counter that it got here by being dated back.
    var backdatedAt: UInt64?
    /// Whether it has been shared for so long that another copy of that name would have replaced it.
    var isPastReplacement: Bool = false
  }

  /// A device whose edit Syncthing may have dropped, at a conflict of this file.
  package struct PossibleLoss: Codable, Equatable, Sendable {
    package let device: Device
    package let time: Timestamp
    /// Whether that device's copy has had the time to come, and has not.
    package internal(set) var isWaitOver: Bool = false

    /// It is reported for a week.
    package func isRecent(at now: Timestamp) -> Bool { now - time < .seconds(7 * 86400) }

    /// Whether a version that has come in time can be the edit in question. One that the device has saved since cannot,
    /// nor one that it had lost well before.
    func isAnswered(by version: Version) -> Bool {
      guard !isWaitOver, version.id.modified < time else { return false }
      return version.notes.copiedAt?[device].map { !time.counter.isClearlyAfter($0) }
        ?? (version.author == device)
    }
  }

  /// The latest versions that are known here.
  package internal(set) var nodes: [Version]
  /// The version on disk, when last seen.
  package internal(set) var current: Version.ID
  /// The version that was on disk before it.
  var previous: Version.ID?
  /// The digest of the file's stamp, if any later write must change it.
  package internal(set) var stamp: Int?
  /// The number in history of the last version of a conflict copy that has been looked at.
  package internal(set) var lastCopyNumber: Int?
  /// The time in history of that version.
  package internal(set) var seenAt: Timestamp
  /// The versions that have been here, as the file or as a copy. This device sees to it that each ends up
  /// in the file.
  var held: [Version.ID]
  /// The last version that all devices have confirmed.
  var agreed: Version.ID
  /// Whether this device has done something since then that vectors do not tell the others.
  var hasNews: Bool = false
  /// Whether the current version is this device's, and may not have reached the others.
  var isUnsent: Bool = false
  var waits: [Wait] = []
  var intent: Intent?
  package internal(set) var copies: [KnownCopy] = []
  /// The versions that get a copy if the file keeps them in one and they have none, as when Syncthing drops it.
  var uncopied: [Version.ID] = []
  package internal(set) var possibleLosses: [PossibleLoss] = []

  init(_ first: Version, seenAt: Timestamp) {
    (nodes, current, held, agreed) = ([first], first.id, [first.id], first.id)
    self.seenAt = seenAt
  }

  package var currentVersion: Version { self[current] ?? Version(id: current, author: "") }

  /// Whether a step would have nothing to do, unless the file, a copy or a record has changed.
  package var isAtRest: Bool {
    !hasNews && !isUnsent && waits.isEmpty && intent == nil && copies.isEmpty
      && possibleLosses.allSatisfy(\.isWaitOver)
  }

  /// The contents of the versions that are known.
  package var contents: Set<ContentHash> { Set(nodes.compactMap(\.id.hash)) }

  /// The contents that history must not thin out, since a merge may need them.
  package var pins: Set<ContentHash> {
    hasNews || !waits.isEmpty ? contents : Set([current.hash].compactMap { $0 })
  }

  /// Setting a version that is not known does nothing.
  package internal(set) subscript(id: Version.ID) -> Version? {
    get { nodes.last { $0.id == id } }
    set {
      if let newValue, let index = nodes.lastIndex(where: { $0.id == id }) {
        nodes[index] = newValue
      }
    }
  }

  mutating func add(_ node: Version) { add(all: [node]) }

  /// No version may be in `others` twice.
  mutating func add(all others: [Version]) {
    let places = Dictionary(zip(nodes.map(\.id), nodes.indices)) { $1 }
    for node in others {
      if let place = places[node.id] {
        nodes[place].complete(from: node)
      } else {
        nodes.append(node)
      }
    }
  }

  mutating func hold(_ node: Version) {
    add(node)
    held.add([node.id])
  }
}

/// Format 1. The first release wrote none of the fields after `absorbed`.
extension FileState: Codable {
  private enum CodingKeys: String, CodingKey {
    case format, nodes, current, stamp, seenAt, intent
    case held = "unmerged"
    /// The first release listed here what had gone into the oldest node.
    case absorbed
    case agreed, lastCopyNumber, hasNews, isUnsent, waits, copies, uncopied, possibleLosses
    case previous
  }

  package init(from decoder: any Decoder) throws {
    let fields = try decoder.container(keyedBy: CodingKeys.self)
    nodes = try fields.decode([Version].self, forKey: .nodes)
    guard try fields.decode(Int.self, forKey: .format) == 1, let first = nodes.first else {
      throw DecodingError.dataCorruptedError(
        forKey: .format, in: fields, debugDescription: "This is no state in format 1.")
    }
    current = try fields.decode(Version.ID.self, forKey: .current)
    previous = try fields.decodeIfPresent(Version.ID.self, forKey: .previous)
    stamp = try fields.decodeIfPresent(Int.self, forKey: .stamp)
    seenAt = try fields.decode(Timestamp.self, forKey: .seenAt)
    intent = try fields.decodeIfPresent(Intent.self, forKey: .intent)
    held = try fields.decode([Version.ID].self, forKey: .held)
    agreed = try fields.decodeIfPresent(Version.ID.self, forKey: .agreed) ?? first.id
    lastCopyNumber = try fields.decodeIfPresent(Int.self, forKey: .lastCopyNumber)
    hasNews = try fields.decodeIfPresent(Bool.self, forKey: .hasNews) ?? (nodes.count > 1)
    isUnsent = try fields.decodeIfPresent(Bool.self, forKey: .isUnsent) ?? false
    waits = try fields.decodeIfPresent([Wait].self, forKey: .waits) ?? []
    copies = try fields.decodeIfPresent([KnownCopy].self, forKey: .copies) ?? []
    uncopied = try fields.decodeIfPresent([Version.ID].self, forKey: .uncopied) ?? []
    possibleLosses = try fields.decodeIfPresent([PossibleLoss].self, forKey: .possibleLosses) ?? []
    held.add([current])
    for id in try fields.decodeIfPresent([Version.ID].self, forKey: .absorbed) ?? [] {
      add(Version(id: id, author: ""))
      nodes[0].includes.add([id])
    }
  }

  package func encode(to encoder: any Encoder) throws {
    var fields = encoder.container(keyedBy: CodingKeys.self)
    try fields.encode(1, forKey: .format)
    try fields.encode(nodes, forKey: .nodes)
    try fields.encode(current, forKey: .current)
    try fields.encodeIfPresent(previous, forKey: .previous)
    try fields.encodeIfPresent(stamp, forKey: .stamp)
    try fields.encode(seenAt, forKey: .seenAt)
    try fields.encodeIfPresent(intent, forKey: .intent)
    try fields.encode(held, forKey: .held)
    try fields.encode(agreed, forKey: .agreed)
    try fields.encodeIfPresent(lastCopyNumber, forKey: .lastCopyNumber)
    try fields.encode(hasNews, forKey: .hasNews)
    if !waits.isEmpty { try fields.encode(waits, forKey: .waits) }
    if isUnsent { try fields.encode(true, forKey: .isUnsent) }
    if !copies.isEmpty { try fields.encode(copies, forKey: .copies) }
    if !uncopied.isEmpty { try fields.encode(uncopied, forKey: .uncopied) }
    if !possibleLosses.isEmpty { try fields.encode(possibleLosses, forKey: .possibleLosses) }
  }
}
