import DocwatchSystem

/// The files under a folder as last seen on disk, kept up to date from hints.
///
/// A node stands for a path, not for an inode: whenever a name may have changed its meaning, what
/// is below it is watched and listed afresh. Confined to the event loop.
final class FileTree {
  /// The rules before any ignore file in the tree.
  var outermostRules: IgnoreList
  /// Told of each file that was looked at because of an event, or that was found changed.
  var onLook: ((_ path: BytePath, _ old: FileStamp?, _ new: FileStamp?, Activity) -> Void)?
  /// Told of a folder that has come or has new permissions, and of a new link that leads to no file.
  var onFolder: ((_ path: BytePath) -> Void)?
  var onHint: () -> Void = {}
  /// The root's path without links; nil while no folder is there.
  private(set) var location: BytePath?

  let context: WatchContext
  let root: Folder
  private var hinted: [Folder] = []
  private var trail: RenameTrail = RenameTrail()
  var hardLinkCount: Int = 0
  /// Folders in which a look was refused, so that changes may have been missed.
  private var denied: Set<BytePath> = []
  /// Files that have gained a name, whose other names in the tree may not be followed yet.
  var newlyLinked: Set<Fingerprint> = []

  init(context: WatchContext, ignoreList: IgnoreList) {
    self.context = context
    outermostRules = ignoreList
    root = Folder("", ignoreList: ignoreList)
  }

  /// Looks at the whole tree, which is now at `location`.
  func attach(to location: BytePath?) {
    if location != self.location { walk(root, unfollowAll) }
    self.location = location
    if location == nil { clear(root) } else { list([root], deeply: true) }
  }

  /// Looks at what the hints since the last call point to.
  func examine() {
    let folders = hinted
    hinted = []
    for folder in folders {
      let (names, hints) = (folder.hintedNames, folder.hints)
      (folder.hintedNames, folder.hints) = ([], [:])
      for name in names where folder.subscription != nil {
        look(at: name, in: folder, hints[name] ?? Hint())
      }
    }
    var stale: [Folder] = []
    for folder in folders where folder.needsListing {
      folder.needsListing = false
      stale.append(folder)
    }
    if !stale.isEmpty { list(stale, deeply: false) }
    followOtherNames()
  }

  /// To be called when a folder's permissions may have changed.
  func retryDenied() {
    let paths = denied
    denied = []
    list(paths.compactMap(folder(at:)), deeply: true)
  }

  /// Reads a folder's ignore files again. Returns whether they have changed, and so the tree.
  func reloadRules(in path: BytePath, forgettingAbsent: Bool) -> Bool {
    guard let location, let folder = folder(at: path) else { return false }
    let before = folder.ignoreFiles
    folder.ignoreFiles.read(
      outermostRules.fileNames, in: location.appending(path), forgettingAbsent: forgettingAbsent
    ).forEach(context.warn)
    if folder.ignoreFiles == before { return false }
    list([folder], deeply: true)
    return true
  }

  /// Looks at one file again, in case no event tells of its change.
  func refresh(_ path: BytePath) {
    guard let folder = folder(at: path.parent), folder.subscription != nil else { return }
    look(at: path.name, in: folder, Hint(activity: .blind))
  }

  /// Where the file with this identity is, or the file that has replaced it after a rename.
  func locate(_ identity: Fingerprint) -> BytePath? {
    var found: BytePath?
    walk(root) { folder in
      let name = folder.files.names { $0.identity == identity }.last
      found = name.map(folder.path.appending) ?? found
    }
    guard found == nil, let path = trail.destination(of: identity) else { return found }
    return folder(at: path.parent)?.files[path.name] == nil ? nil : path
  }

  var fileCount: Int {
    var count = 0
    walk(root) { count += $0.files.count }
    return count
  }

  func forEachFile(_ body: (_ path: BytePath, FileStamp) -> Void) {
    walk(root) { folder in folder.files.forEachFile { body(folder.path.appending($0), $1) } }
  }

  func folder(at path: BytePath) -> Folder? {
    path.components.reduce(root) { $0?.folders[$1] }
  }

  func walk(_ folder: Folder, _ visit: (Folder) -> Void) {
    visit(folder)
    for child in folder.folders.values { walk(child, visit) }
  }

  /// Without a name, the whole folder is to be listed.
  func hint(
    _ name: BytePath?, in folder: Folder, _ activity: Activity = .blind, isRenamed: Bool = false
  ) {
    if folder.hints.isEmpty { hinted.append(folder) }
    onHint()
    guard let name else {
      folder.needsListing = true
      return
    }
    if folder.hints[name] == nil { folder.hintedNames.append(name) }
    folder.hints[name, default: Hint()].activity.add(activity)
    if isRenamed { folder.hints[name]?.isRenamed = true }
  }

  func note(_ event: WatchEvent, in folder: Folder) {
    if event.cookie != 0, let name = event.name {
      trail.note(event, at: folder.path.appending(name), of: folder.files[name]?.identity)
    }
    var activity = Activity()
    activity.note(event.kinds)
    hint(event.name, in: folder, activity, isRenamed: event.kinds.includesAny(of: .naming))
  }

  func look(at name: BytePath, in folder: Folder, _ hint: Hint) {
    guard let path = location?.appending(folder.path).appending(name) else { return }
    var status: FileStatus?
    do {
      status = try FileStatus(of: path)
    } catch {
      // A name past the length limit cannot be told from one that has gone.
      if error == .pathTooLong {
        folder.needsListing = true
        return
      }
      if !error.isAbsent { return warn(of: error, at: path, in: folder) }
    }
    if let child = record(status, as: name, in: folder, hint) { list([child], deeply: true) }
  }

  /// Updates the tree's entry for one name to what was found on disk. Returns the folder of that
  /// name if it has to be listed.
  func record(_ found: FileStatus?, as name: BytePath, in folder: Folder, _ hint: Hint) -> Folder? {
    guard let location else { return nil }
    let path = folder.path.appending(name)
    var status = found.flatMap {
      folder.ignoreList.ignores(path, isFolder: $0.kind == .folder) ? nil : $0
    }
    if status != nil, !location.hasRoom(for: path) {
      warn(of: SystemError.pathTooLong, at: location.appending(path), in: folder)
      status = nil
    }
    if status?.kind != .folder { forgetFolder(name, in: folder) }
    let isNewLink = status?.kind == .link && (hint.isRenamed || folder.followed[name] == nil)
    follow(name, in: folder, status: status)
    let stamp = status.flatMap { Self.stamp(of: $0, at: location.appending(path)) }
    update(name, in: folder, to: stamp, hint.activity)
    if isNewLink ? stamp == nil : status?.kind == .folder && !hint.activity.isBlind {
      onFolder?(path)
    }

    guard status?.kind == .folder else { return nil }
    let child = folder.folders[name] ?? Folder(path, ignoreList: folder.ignoreList)
    folder.folders[name] = child
    child.parent = folder
    if hint.isRenamed || child.subscription == nil { return child }
    if !hint.activity.isBlind { retryDenied() }
    return nil
  }

  func update(_ name: BytePath, in folder: Folder, to stamp: FileStamp?, _ activity: Activity) {
    let old = folder.files[name]
    if stamp != old { folder.files[name] = stamp }
    guard stamp != old || activity.writer != nil else { return }
    onLook?(
      folder.path.appending(name), old, stamp, activity.considering(isEmpty: stamp?.size == 0))
  }

  func forgetFolder(_ name: BytePath, in parent: Folder) {
    guard !parent.folders.isEmpty, let folder = parent.folders.removeValue(forKey: name) else {
      return
    }
    folder.parent = nil
    clear(folder)
  }

  /// Forgets a folder that is gone, with all that was in it.
  func clear(_ top: Folder) {
    walk(top) { folder in
      folder.subscription?.cancel()
      unfollowAll(in: folder)
      if let onLook {
        folder.files.forEachFile { onLook(folder.path.appending($0), $1, nil, .carried) }
      }
      folder.subscription = nil
      folder.needsListing = false
      folder.files = FileTable()
      if folder !== top { folder.parent = nil }
    }
    top.folders = [:]
  }

  func warn(of error: any Error, at path: BytePath, in folder: Folder) {
    if (error as? SystemError)?.code == .permissionDenied { denied.insert(folder.path) }
    guard folder.warnedOf.insert(path).inserted else { return }
    context.warn(DocwatchError(cannot: "watch", path, error))
  }
}
