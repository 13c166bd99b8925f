import DocwatchSystem
import FoundationEssentials

/// Durable operations on whole files, with no regard to what they hold.
extension BytePath {
  /// Returns false if a file is already there.
  package func create(with content: Data) throws -> Bool {
    let folder = try SharedFolder.at(parent)
    let isCreated = try TemporaryFile(content, for: name, in: folder, like: nil).move(toFree: name)
    try folder.synchronize()
    return isCreated
  }

  /// Keeps the mode and owner of the file that it replaces. A new one may be for its owner alone.
  package func replace(with content: Data, isPrivate: Bool = false) throws {
    let target = try followingLinks()
    let folder = try SharedFolder.at(target.parent)
    let model = try unlessAbsent { try Descriptor.openFile(target, in: nil) }
    let temporary = try TemporaryFile(
      content, for: target.name, in: folder, like: model, permissions: isPrivate ? 0o600 : nil)
    try folder.rename(temporary.name.name, over: target.name)
    temporary.handOver()
    try folder.synchronize()
  }

  /// Returns false if a file is already at `destination`, an absolute path.
  package func move(toFree destination: BytePath) throws -> Bool {
    let folder = try SharedFolder.at(parent)
    guard try folder.rename(name, toFree: destination) else { return false }
    try Descriptor(destination.parent, to: .list).synchronize()
    try folder.synchronize()
    return true
  }

  package func remove() throws {
    guard let folder = try unlessAbsent({ try SharedFolder.at(parent) }) else { return }
    try folder.remove(name)
    try folder.synchronize()
  }
}
