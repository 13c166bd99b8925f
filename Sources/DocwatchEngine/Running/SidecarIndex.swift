import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher

/// Tells open documents of their *sidecars*: the conflict copies and temporary files that are named
/// after them. Each folder is listed and watched once for all its documents. Confined to the event
/// loop.
final class SidecarIndex {
  /// One document's interest.
  class Member: Hashable {
    weak var document: (any OpenDocument)?
    /// The document's path with any last link followed, while it is in the index.
    fileprivate var target: BytePath?

    static func == (left: Member, right: Member) -> Bool { left === right }

    func hash(into hasher: inout Hasher) {
      hasher.combine(ObjectIdentifier(self))
    }
  }

  private struct Folder {
    let names: NameIndex
    /// By the fingerprint of the name that their sidecars go by.
    var members: MultiMap<Fingerprint, Member> = MultiMap()
  }

  private let context: WatchContext
  private let settings: FileStorage.Settings
  private var folders: [BytePath: Folder] = [:]

  init(context: WatchContext, settings: FileStorage.Settings) {
    self.context = context
    self.settings = settings
  }

  var isEmpty: Bool { folders.isEmpty }

  var documents: [any OpenDocument] {
    // One with a long name, or with copies in the state folder, is listed twice.
    Set(folders.values.flatMap(\.members.all)).compactMap(\.document)
  }

  /// Follows the sidecars of whatever `path` leads to now. Returns those that exist, if that is
  /// somewhere new.
  func follow(_ path: BytePath, for member: Member) -> (
    copies: Set<BytePath>, leftovers: Set<BytePath>
  ) {
    context.hub.loop.assertIsCurrent()
    let target = (try? path.followingLinks()) ?? path
    guard target != member.target else { return ([], []) }
    remove(member)
    member.target = target
    var found: (copies: Set<BytePath>, leftovers: Set<BytePath>) = ([], [])
    for (location, key) in places(of: target) {
      if folders[location] == nil { folders[location] = Folder(names: watchNames(in: location)) }
      folders[location]?.members.insert(member, at: key)
      for name in folders[location]?.names[key] ?? [] {
        if TemporaryName(name) == nil {
          found.copies.insert(location.appending(name))
        } else if location == target.parent {
          found.leftovers.insert(name)
        }
      }
    }
    return found
  }

  func remove(_ member: Member) {
    context.hub.loop.assertIsCurrent()
    guard let target = member.target.take() else { return }
    for (location, key) in places(of: target) {
      folders[location]?.members.remove(member, at: key)
      if folders[location]?.members.isEmpty == true {
        folders.removeValue(forKey: location)?.names.stop()
      }
    }
  }

  /// The folders that can hold a document's sidecars, and the keys that those have there. The two
  /// keys differ only for a name that is too long to go into a copy's.
  private func places(of target: BytePath) -> [(folder: BytePath, key: Fingerprint)] {
    let keys = Set(
      [target.name, ConflictName.key(ofDocument: target.name)].map { Fingerprint($0.bytes) })
    return [target.parent, settings.conflictFolder(for: target.parent)].compactMap { $0 }
      .flatMap { folder in keys.map { (folder, $0) } }
  }

  private func watchNames(in location: BytePath) -> NameIndex {
    NameIndex(location, context: context) { name in
      TemporaryName(name)?.document
        ?? ConflictName.key(ofAnyCopy: name).map { Fingerprint($0.bytes) }
    } onChange: { [self] key, name, exists in
      folders[location]?.members.forEach(at: key) { member in
        if TemporaryName(name) == nil {
          member.document?.noteConflictCopy(location.appending(name))
        } else if location == member.target?.parent {
          member.document?.noteTemporaryFile(name, exists: exists)
        }
      }
    }
  }
}
