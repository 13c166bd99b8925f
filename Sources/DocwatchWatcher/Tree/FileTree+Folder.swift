import DocwatchSystem

extension FileTree {
  /// What is known of one folder, and the hints that wait for it.
  final class Folder {
    /// Relative to the root.
    let path: BytePath
    /// Nil for the root, and for a folder that is no longer in the tree.
    weak var parent: Folder?
    var files: FileTable = FileTable()
    var folders: [BytePath: Folder] = [:]
    /// Links and hard links, whose content can change with no event in this folder.
    var followed: [BytePath: FollowedName] = [:]
    var ignoreFiles: IgnoreFiles = IgnoreFiles()
    var ignoreList: IgnoreList
    /// Nil while the folder cannot be listed.
    var subscription: Subscription?
    var hints: [BytePath: Hint] = [:]
    /// The hinted names, in the order of their first events.
    var hintedNames: [BytePath] = []
    var needsListing: Bool = false
    var warnedOf: Set<BytePath> = []

    init(_ path: BytePath, ignoreList: IgnoreList) {
      self.ignoreList = ignoreList
      self.path = path
    }

    var isEmpty: Bool { files.count == 0 && folders.isEmpty && followed.isEmpty }
  }

  struct Hint {
    var activity: Activity = Activity()
    var isRenamed: Bool = false
  }
}
