import DocwatchSystem

/// Files whose content can change with no event in their folder.
extension FileTree {
  struct FollowedName {
    let watch: PathWatch
    /// Of the hard-linked file that had the name when the watch began; nil for a symbolic link.
    let hardLink: Fingerprint?
  }

  /// How many hard-linked files get a watch of their own, so that a tree made of them does not
  /// use up the user's watches.
  private static let hardLinkLimit: Int = 4096

  /// A link to a file counts as that file. Links to folders are not followed.
  static func stamp(of status: FileStatus, at path: @autoclosure () -> BytePath)
    -> FileStamp?
  {
    if status.kind == .file { return status.stamp }
    guard status.kind == .link, let target = try? FileStatus(of: path(), followLinks: true),
      target.kind == .file
    else { return nil }
    var stamp = target.stamp
    stamp.identity = Fingerprint(words: status.identity.value, target.identity.value)
    return stamp
  }

  /// The links that lead to no file.
  var otherLinks: [BytePath] {
    var links: [BytePath] = []
    walk(root) { folder in
      links += folder.followed.keys.filter { folder.files[$0] == nil }.map(folder.path.appending)
    }
    return links
  }

  func follow(_ name: BytePath, in folder: Folder, status: FileStatus?) {
    let isHardLinked = status.map { $0.kind == .file && $0.linkCount > 1 } ?? false
    guard let status, let location, isHardLinked || status.kind == .link else {
      return unfollow(name, in: folder)
    }
    let hardLink = isHardLinked ? status.identity : nil
    if let followed = folder.followed[name] {
      guard followed.hardLink != hardLink else { return }
      // The name now leads to another file, whose other names may not be followed yet.
      unfollow(name, in: folder)
    }
    if isHardLinked {
      guard hardLinkCount < Self.hardLinkLimit else {
        let reason = "only \(Self.hardLinkLimit) files are followed through their other hard links"
        return warn(of: Refusal(.watchLimit, reason), at: location.appending("."), in: root)
      }
      newlyLinked.insert(status.identity)
      hardLinkCount += 1
    }
    let watch = PathWatch(location.appending(folder.path).appending(name), context: context) {
      self.hint(name, in: folder, $0)
    }
    folder.followed[name] = FollowedName(watch: watch, hardLink: hardLink)
    // A write through another name may have come just before the watch.
    hint(name, in: folder)
  }

  private func release(_ followed: FollowedName) {
    followed.watch.stop()
    if followed.hardLink != nil { hardLinkCount -= 1 }
  }

  func unfollow(_ name: BytePath, in folder: Folder) {
    if !folder.followed.isEmpty { folder.followed.removeValue(forKey: name).map(release) }
  }

  func unfollowAll(in folder: Folder) {
    for watch in folder.followed.values { release(watch) }
    folder.followed = [:]
  }

  /// A file that has gained a name can now be written through it, so its older names need watches.
  func followOtherNames() {
    if newlyLinked.isEmpty { return }
    walk(root) { folder in
      for name in folder.files.names(where: { newlyLinked.contains($0.identity) })
      where folder.followed[name] == nil {
        look(at: name, in: folder, Hint())
      }
    }
    newlyLinked = []
  }
}
