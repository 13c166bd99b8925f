import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace

// What several answers say of a version, an author or a checkpoint. `types.d.ts` has the same types.
// Times are milliseconds since 1970. A path is only ever shown: requests name a file by one of its versions.

extension Timestamp {
  var milliseconds: Int { nanoseconds / 1_000_000 }
}

struct AuthorJSON: Encodable, Hashable {
  let origin: String
  let app: String?
  let device: String?

  init(_ side: ConflictSide) {
    (origin, app, device) = (side.origin.description, side.app?.printable, side.device?.description)
  }
}

struct VersionJSON: Encodable {
  let id: Int
  let parent: Int?
  let path: String
  let formerPath: String?
  let time: Int
  let event: String
  let size: Int?
  let author: AuthorJSON
  let isStored: Bool
  let isOverwritten: Bool
  let isInferred: Bool

  init(_ version: DocumentVersion, in workspace: Workspace) {
    id = version.number
    parent = version.event == .created ? nil : version.parent.flatMap(Int.init)
    path = workspace.shown(version.bytePath).description
    formerPath = version.otherPath.flatMap {
      $0.isWithin(workspace.prefix) ? workspace.shown($0).description : nil
    }
    time = version.timestamp.milliseconds
    event = version.event.rawValue
    size = version.size
    author = AuthorJSON(ConflictSide(version))
    isStored = version.hasContent
    isOverwritten = version.isOverwritten
    isInferred = version.isInferred
  }
}

struct CheckpointJSON: Encodable {
  let name: String
  let kind: String
  let start: Int
  let end: Int?
  let command: String?

  init(_ checkpoint: Checkpoint) {
    (name, kind, command) = (
      checkpoint.name, checkpoint.kind.rawValue, checkpoint.command?.printable
    )
    (start, end) = (checkpoint.start.milliseconds, checkpoint.end?.milliseconds)
  }
}

extension Collection<UInt8> {
  /// As text, without the middle of what is too long to show.
  func shortened(to limit: Int) -> String {
    guard count > limit else { return String(decoding: self, as: UTF8.self) }
    let ends = [Array(prefix(limit / 2)), Array(suffix(limit / 2))].map {
      String(decoding: $0, as: UTF8.self)
    }
    // A cut can go through a character.
    return "\(ends[0].dropLast()) ⋯ \((count - limit).asSize) not shown ⋯ \(ends[1].dropFirst(3))"
  }
}
