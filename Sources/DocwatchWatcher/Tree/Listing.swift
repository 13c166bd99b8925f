import DocwatchSystem

/// What one folder holds at one moment, less what is ignored. It can be read on any thread.
struct Listing: Sendable {
  /// The files with one name, of which the stamp is all there is to know.
  private(set) var plainFiles: FileTable
  /// Folders, links and whatever else needs a closer look.
  private(set) var others: [(name: BytePath, status: FileStatus)] = []

  /// `path` is relative to `root`.
  init(of path: BytePath, in root: BytePath, ignoring ignoreList: IgnoreList) throws(SystemError) {
    let folder = try Descriptor(root.appending(path), to: .list)
    let names = try folder.names()
    plainFiles = FileTable(expecting: names)
    var isSearchable = false
    for name in names {
      do {
        let status = try FileStatus(of: name, in: folder)
        isSearchable = true
        let entry = path.appending(name)
        guard ignoreList.admits(entry, status) else { continue }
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

extension IgnoreList {
  /// The file of rules is watched whatever it says of itself.
  func admits(_ path: BytePath, _ status: FileStatus) -> Bool {
    !ignores(path, isFolder: status.kind == .folder) || path == IgnoreRules.fileName
  }
}

extension BytePath {
  /// Whether the kernel accepts this path with `other` appended.
  func hasRoom(for other: BytePath) -> Bool {
    bytes.count + other.bytes.count < Self.maximumLength
  }
}
