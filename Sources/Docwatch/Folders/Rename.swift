import DocwatchEngine
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem

/// The app's own rename of a file or a folder, which takes the open documents along and tells history.
struct Rename: Sendable {
  private let container: DocumentContainer
  /// Both are within the container.
  private let old: BytePath
  private let new: BytePath

  init(from old: BytePath, to new: BytePath, in container: DocumentContainer) {
    self.old = old
    self.new = new
    self.container = container
  }

  func newPath(of path: BytePath) -> BytePath { new.appending(path.relative(to: old) ?? "") }

  /// `files` are the documents that move, open or not.
  func perform(moving files: [BytePath]) async throws {
    if new != old, new.isWithin(old) {
      throw Refusal(.invalidPath, "it cannot be moved into itself")
    }
    let (root, backend, key) = (container.root, container.backend, container.key(old))
    try await completion {
      DocumentRegistry.shared.documents(within: key).map(\.document).reach(.saved, then: $0)
    }
    let open = DocumentRegistry.shared.documents(within: key)
    for (_, document) in open { await document.pause() }
    let destinations = open.map { destination(of: $0.document.path) }
    do {
      try await backend.scheduler.run {
        for file in files { record(file, from: nil) }
        guard try backend.move(root.appending(old), to: root.appending(new)) else {
          throw Refusal.nameIsTaken
        }
        for file in files { record(newPath(of: file), from: file) }
        let openKeys = Set(open.map(\.key))
        let closed = files.filter { !openKeys.contains(key.appending($0.relative(to: old) ?? "")) }
        for file in closed { moveUnsavedEdits(of: file) }
        container.host.moveConflicts(within: root.appending(old), to: root.appending(new))
      }
    } catch {
      for (_, document) in open { document.resume(at: nil) }
      throw error
    }
    let newKey = container.key(new)
    for ((oldKey, document), destination) in zip(open, destinations) {
      DocumentRegistry.shared.move(
        document, from: oldKey, to: newKey.appending(oldKey.relative(to: key) ?? ""))
      document.resume(at: destination)
    }
    // Their observers have heard of the new paths by the time that the call returns.
    try? await completion { open.map(\.document).reach(.current, then: $0) }
  }

  /// Another container may spell a document's folder otherwise, through a link.
  private func destination(of path: BytePath) -> BytePath {
    let canonical = container.backend.canonical(path.parent).appending(path.name)
    let inner = path.relative(to: container.root) ?? canonical.relative(to: container.key(""))
    return container.root.appending(newPath(of: inner ?? old))
  }

  /// They wait in the state folder under the file's path.
  private func moveUnsavedEdits(of file: BytePath) {
    let (from, to) = (container.root.appending(file), container.root.appending(newPath(of: file)))
    let warn: (any Error) -> Void = {
      container.host.warn(DocwatchError(cannot: "move the unsaved edit of", from, $0))
    }
    let target = container.backend.storage(for: to, permissions: nil)
    for edit in container.backend.storage(for: from, permissions: nil).claimUnsavedEdits(warn: warn)
    {
      do {
        _ = try target.setAside(edit.content, base: edit.base)
        try edit.remove()
      } catch {
        return warn(error)
      }
    }
  }

  /// Before the move, too: history can follow only a file that it knows. It blocks.
  private func record(_ file: BytePath, from source: BytePath?) {
    let (path, backend) = (container.root.appending(file), container.backend)
    guard let sink = backend.history?.sink, let reading = try? backend.files.read(path) else {
      return
    }
    var version = ObservedVersion(path, .content(reading.content), stamp: reading.stamp)
    if let source {
      version.source = container.root.appending(source)
      version.origin = .app
      // The rename of a folder changes none of the times of its files.
      version.timestamp = .now
    }
    sink(.version(version))
  }
}

extension Refusal {
  static let nameIsTaken: Refusal = Refusal(.alreadyExists, "a file of that name exists")
}
