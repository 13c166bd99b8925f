import DocwatchSystem
import FoundationEssentials

/// Something for history to take note of.
package enum HistoryEntry: Sendable {
  case version(ObservedVersion)
  case conflict(ConflictRecord)

  /// The document that it is about.
  package var path: BytePath {
    switch self {
    case .version(let version): version.path
    case .conflict(let conflict): conflict.document
    }
  }

  /// The size of the content that it brings; nil if it brings none.
  var size: Int? {
    switch self {
    case .version(let version): version.size
    case .conflict(let conflict):
      [conflict.base, conflict.merged].compactMap { $0?.count }.reduce(0, +)
    }
  }

  /// Says who is behind what this process has written itself. What is marked as an app's own save
  /// gets `origin`, such as `restore`.
  package func attributed(to origin: DocumentVersion.Origin, by app: String) -> HistoryEntry {
    func attribute(_ old: DocumentVersion.Origin) -> (DocumentVersion.Origin, String?) {
      (old == .app ? origin : old, old == .external ? nil : app)
    }
    switch self {
    case .version(var version):
      (version.origin, version.app) = attribute(version.origin)
      return .version(version)
    case .conflict(var conflict):
      (conflict.mine.origin, conflict.mine.app) = attribute(conflict.mine.origin)
      (conflict.theirs.origin, conflict.theirs.app) = attribute(conflict.theirs.origin)
      return .conflict(conflict)
    }
  }

  package func mappingPaths(_ map: (BytePath) -> BytePath) -> HistoryEntry {
    switch self {
    case .version(var version):
      version.path = map(version.path)
      version.source = version.source.map(map)
      return .version(version)
    case .conflict(var conflict):
      conflict.document = map(conflict.document)
      conflict.copy = map(conflict.copy)
      return .conflict(conflict)
    }
  }
}

/// How a conflict copy came about.
package struct ConflictRecord: Sendable {
  package var document: BytePath
  package var copy: BytePath
  /// What both sides started from; nil if that is not known, or was no file.
  package let base: Data?
  /// What the document held because of the two sides, if that is not just its own side.
  package var merged: Data?
  /// The side that stands in the document.
  package var mine: ConflictSide
  /// The side that is in the copy.
  package var theirs: ConflictSide

  package init(
    document: BytePath, copy: BytePath, base: Data?, mine: ConflictSide, theirs: ConflictSide
  ) {
    self.document = document
    self.copy = copy
    self.base = base
    self.mine = mine
    self.theirs = theirs
  }
}

/// What it takes, besides the copy, to find the part of a document in which two edits overlapped.
package struct ConflictAncestry: Sendable {
  /// What both sides started from; empty if that was no file.
  package let base: Data
  /// What the document held right after the conflict.
  package let merged: Data

  package init(base: Data, merged: Data) {
    self.base = base
    self.merged = merged
  }
}

/// Who wrote one side of a conflict, and when.
package struct ConflictSide: Hashable, Sendable {
  /// Nil for an edit that had not been saved yet.
  package let hash: ContentHash?
  package var origin: DocumentVersion.Origin
  package var app: String?
  /// For a conflict between devices.
  package let device: SyncDevice?
  package let time: Timestamp

  package init(
    hash: ContentHash?, origin: DocumentVersion.Origin, app: String? = nil,
    device: SyncDevice? = nil,
    time: Timestamp
  ) {
    self.hash = hash
    self.origin = origin
    self.app = app
    self.device = device
    self.time = time
  }

  package init(_ version: DocumentVersion) {
    self.init(
      hash: version.hash, origin: version.origin, app: version.app,
      device: version.origin == .merge ? nil : version.device,
      time: version.timestamp)
  }
}
