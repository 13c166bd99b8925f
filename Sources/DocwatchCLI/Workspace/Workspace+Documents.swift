import DocwatchEngine
import DocwatchHistory
import DocwatchService
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher

extension Workspace {
  /// The documents of which there is something to say, by absolute path. After `refresh()`.
  ///
  /// `files` are the watched ones, if the caller has listed them already.
  func conditions(files: [BytePath]? = nil) throws -> [BytePath: DocumentCondition] {
    var conditions: [BytePath: DocumentCondition] = [:]
    for app in apps {
      for document in app.documents {
        conditions[document.path, default: DocumentCondition()].openIn.append((app, document))
      }
    }
    for conflict in try conflicts(files: files) {
      conditions[conflict.document, default: DocumentCondition()].copies.append(conflict.copy)
    }
    let flags = store.exists ? try store.read { try $0.overwritten() } : []
    for (version, path) in flags {
      conditions[record.root.appending(path), default: DocumentCondition()].overwritten.append(
        version)
    }
    for path in FileStorage.documentsWithUnsavedEdits(in: record.stateFolder) {
      conditions[path, default: DocumentCondition()].isSetAside = true
    }
    return conditions.filter { $0.key.isWithin(folder) }
  }

  /// The conflicts in the folder, by document. After `refresh()`.
  func conflicts(files: [BytePath]? = nil) throws -> [Conflict] {
    let copies: [BytePath]
    if files == nil, record.isRegistered {
      copies = try store.read { try $0.conflictCopies() }.map(record.root.appending)
    } else {
      copies = try (files ?? listing().map(\.bytePath))
        .filter { ConflictName.key(ofAnyCopy: $0.name) != nil }.map(folder.appending)
    }
    let all = copies.map { Conflict(copy: $0) } + (try conflictsInStateFolder(files: files))
    return all.filter { $0.document.isWithin(folder) }.sorted {
      ($0.document, $0.copy) < ($1.document, $1.copy)
    }
  }

  /// The watched files. An app's container need not exist yet.
  func listing() throws -> [WatchedFile] {
    if hasHistory || !apps.isEmpty, (try? FileStatus(of: folder)) == nil { return [] }
    return try DirectoryWatcher(listing: folder, ignoring: IgnoreRules()).files()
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
