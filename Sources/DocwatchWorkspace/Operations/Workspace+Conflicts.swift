import DocwatchEngine
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher

/// A conflict copy, Docwatch's or Syncthing's, and the document that it belongs to.
package struct Conflict: Hashable, Sendable {
  package let document: BytePath
  package let copy: BytePath

  package init(document: BytePath, copy: BytePath) {
    self.document = document
    self.copy = copy
  }

  /// `folder` is the document's, if the copy does not lie beside it.
  package init(copy: BytePath, folder: BytePath? = nil) {
    self.init(document: ConflictName.document(of: copy, in: folder), copy: copy)
  }
}

extension Workspace {
  /// The conflicts in the folder, by document. `files` are the watched ones, relative to the folder,
  /// if the caller has listed them already.
  package func conflicts(files: [BytePath]? = nil) throws -> [Conflict] {
    var files = files
    let copies: [BytePath]
    if files == nil, record.isRegistered {
      let (recorded, made) = try store.read { (try $0.conflictCopies(), try $0.rememberedCopies()) }
      // History has no version yet of a copy that its writer still holds open.
      let open = Set(made).subtracting(recorded).map(record.root.appending)
        .filter { $0.isWithin(record.root) && (try? FileStatus(of: $0)) != nil }
      copies = recorded.map(record.root.appending) + open
    } else {
      let listed = try files ?? listing().map(\.bytePath)
      files = listed
      copies = listed.filter { ConflictName.key(ofAnyCopy: $0.name) != nil }.map(folder.appending)
    }
    let all = copies.map { Conflict(copy: $0) } + (try conflictsInStateFolder(files: files))
    return all.filter { $0.document.isWithin(folder) }.sorted {
      ($0.document, $0.copy) < ($1.document, $1.copy)
    }
  }

  /// Those of a document, or of the one that a link leads to, or the one of which this is the copy.
  package func conflicts(of path: BytePath) throws -> [Conflict] {
    let target = try? path.followingLinks()
    return try conflicts().filter { [path, target].contains($0.document) || $0.copy == path }
  }

  /// A conflict's base, and who wrote each side and when; nil if history did not hear of it.
  package func origins(of conflict: Conflict) throws -> ConflictOrigins? {
    store.exists ? try store.read { try $0.origins(ofCopy: historyPath(of: conflict.copy)) } : nil
  }

  /// Both sides of a conflict go into history before it is settled, unless the document is ignored.
  package func undoForResolving(_ conflict: Conflict) -> FileEditor.Undo {
    record.watchFilter()(historyPath(of: conflict.document)) ? .required : .ifRecorded
  }

  private func conflictsInStateFolder(files: [BytePath]?) throws -> [Conflict] {
    let settings = FileStorage.Settings(
      sizeLimit: 0, stateFolder: record.stateFolder, keepsConflictsInState: true)
    guard let all = settings.conflictFolder(for: folder)?.parent,
      all.entries.contains(where: { !$0.entries.isEmpty })
    else { return [] }
    let folders = Set(try (files ?? listing().map(\.bytePath)).map(\.parent) + [""]).map(
      folder.appending)
    return folders.flatMap { folder in
      (settings.conflictFolder(for: folder)?.entries ?? [])
        .filter { ConflictName.key(ofCopy: $0.name) != nil }.map {
          Conflict(copy: $0, folder: folder)
        }
    }
  }
}
