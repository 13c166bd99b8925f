import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher

/// Tells open documents of their *sidecars*: the conflict copies and temporary files that are named
/// after them. Each folder is listed and watched once for all its documents. Confined to the event
/// loop.
final class SidecarIndex {
  /// One document's interest.
  class Member {
    weak var document: (any OpenDocument)?
    /// The document's path with any last link followed, while it is in the index.
    fileprivate var target: BytePath?
  }

  private struct Folder {
    let names: NameIndex
    /// By the fingerprint of the name that their sidecars go by.
    var members: [Fingerprint: [Member]] = [:]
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
    let members = folders.values.flatMap { $0.members.values.joined() }
    // One with a long name, or with copies in the state folder, is listed twice.
    return Dictionary(members.map { (ObjectIdentifier($0), $0) }) { first, _ in first }
      .values.compactMap(\.document)
  }

  /// Follows the sidecars of whatever `path` leads to now. Returns those that exist, if that is
  /// somewhere new.
  func follow(_ path: BytePath, for member: Member) -> (
    copies: Set<BytePath>, leftovers: Set<BytePath>
  ) {
    let target = (try? path.followingLinks()) ?? path
    guard target != member.target else { return ([], []) }
    remove(member)
    member.target = target
    var found: (copies: Set<BytePath>, leftovers: Set<BytePath>) = ([], [])
    for (location, key) in places(of: target) {
      if folders[location] == nil { folders[location] = Folder(names: watchNames(in: location)) }
      folders[location]?.members[key, default: []].append(member)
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
    guard let target = member.target.take() else { return }
    for (location, key) in places(of: target) {
      let others = folders[location]?.members[key]?.filter { $0 !== member } ?? []
      folders[location]?.members[key] = others.isEmpty ? nil : others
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
      for member in folders[location]?.members[key] ?? [] {
        if TemporaryName(name) == nil {
          member.document?.noteConflictCopy(location.appending(name))
        } else if location == member.target?.parent {
          member.document?.noteTemporaryFile(name, exists: exists)
        }
      }
    }
  }
}
