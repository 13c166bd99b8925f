import DocwatchSystem

/// What one folder holds at one moment, less what is ignored. It can be read on any thread.
struct Listing: Sendable {
  /// The files with one name, of which the stamp is all there is to know.
  private(set) var plainFiles: FileTable
  /// Folders, links and whatever else needs a closer look.
  private(set) var others: [(name: BytePath, status: FileStatus)] = []

  /// The folder's ignore files, and the rules in it with those.
  private(set) var ignoreFiles: IgnoreFiles
  let ignoreList: IgnoreList
  private(set) var warnings: [DocwatchError] = []

  /// What is known of the rules before a folder is listed.
  struct Rules {
    let files: IgnoreFiles
    /// Those of the folder above if the ignore files are to be read again, else the folder's own.
    let list: IgnoreList
    let readsFiles: Bool
  }

  /// `folder` has just been opened. Its `path` is relative to `root`.
  init(of folder: Descriptor, at path: BytePath, in root: BytePath, rules: Rules)
    throws(SystemError)
  {
    let names = try folder.names()
    ignoreFiles = rules.files
    if rules.readsFiles,
      (rules.list.fileNames + [IgnoreFiles.repositoryName]).contains(where: names.contains)
    {
      warnings = ignoreFiles.read(rules.list.fileNames, in: root.appending(path))
    }
    ignoreList = rules.readsFiles ? rules.list.adding(ignoreFiles, at: .inside(path)) : rules.list
    plainFiles = FileTable(expecting: names)
    var isSearchable = false
    for name in names {
      do {
        let status = try FileStatus(of: name, in: folder)
        isSearchable = true
        let entry = path.appending(name)
        if ignoreList.ignores(entry, isFolder: status.kind == .folder) { continue }
        if status.kind == .file, status.linkCount <= 1, root.hasRoom(for: entry) {
          plainFiles[name] = status.stamp
        } else {
          others.append((name, status))
        }
      } catch {
        if error.code == .permissionDenied, !isSearchable { throw error }
      }
    }
    // Gives back the room that was kept for folders and ignored names.
    if 2 * plainFiles.count < names.count { plainFiles.compact() }
  }
}

extension BytePath {
  /// Whether the kernel accepts this path with `other` appended.
  func hasRoom(for other: BytePath) -> Bool {
    bytes.count + other.bytes.count < Self.maximumLength
  }
}
