import Glibc

extension BytePath {
  /// Who may read, write and run what is here; nil if nothing is.
  package var permissions: mode_t? {
    (try? FileStatus(of: self, followLinks: true)).map { $0.permissions & 0o777 }
  }

  package var isMountPoint: Bool { (try? FileStatus(of: self))?.isMountPoint ?? false }

  /// The paths in this folder, sorted; none if it cannot be listed.
  package var entries: [BytePath] {
    ((try? Descriptor(self, to: .list).names()) ?? []).sorted().map(appending)
  }

  package func setPermissions(_ permissions: mode_t) throws(SystemError) {
    try systemCall("chmod") { withCString { chmod($0, permissions) } }
  }

  /// Sets the modification time. Nil stands for now, which needs only the right to write. Follows no link.
  package func touch(_ time: Timestamp? = nil) throws(SystemError) {
    let times = time.map {
      [timespec](repeating: timespec(clamping: .nanoseconds($0.nanoseconds)), count: 2)
    }
    try systemCall("utimensat") {
      withCString { utimensat(AT_FDCWD, $0, times, AT_SYMLINK_NOFOLLOW) }
    }
  }

  /// Makes an empty file for its owner alone, unless something is here. It opens no descriptor,
  /// whose closing would drop this process's locks on the file.
  package func createPrivateFile() throws(SystemError) {
    try systemCall("mknod") {
      withCString { mknod($0, S_IFREG | 0o600, 0) == 0 || errno == EEXIST ? 0 : -1 as Int32 }
    }
  }

  /// Makes a link that holds `target`. Fails if something is here.
  package func createLink(to target: BytePath) throws(SystemError) {
    try systemCall("symlink") { withCString { path in target.withCString { symlink($0, path) } } }
  }

  /// Whether this is a link that leads to a folder.
  package var isLinkToFolder: Bool {
    (try? FileStatus(of: self))?.kind == .link
      && (try? FileStatus(of: self, followLinks: true))?.kind == .folder
  }

  /// Removes a file, or a folder with all in it. Follows no link.
  package func removeTree() throws {
    guard let status = try unlessAbsent({ try FileStatus(of: self) }) else { return }
    if status.kind == .folder {
      for name in try Descriptor(self, to: .list).names() { try appending(name).removeTree() }
    }
    _ = try unlessAbsent { try systemCall("remove") { withCString { Glibc.remove($0) } } }
  }

  /// Removes the folders here and below that hold no file. Follows no link.
  package func removeEmptyFolders() {
    guard (try? FileStatus(of: self))?.kind == .folder else { return }
    for entry in entries { entry.removeEmptyFolders() }
    removeIfEmptyFolder()
  }

  package func removeIfEmptyFolder() {
    _ = try? systemCall("rmdir") { withCString { rmdir($0) } }
  }

}
