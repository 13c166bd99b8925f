import DocwatchFiles

/// The files under a folder as last seen on disk, kept up to date from hints.
///
/// A node stands for a path, not for an inode: whenever a name may have changed its meaning, what
/// is below it is watched and listed afresh. Confined to the event loop.
final class FileTree {
  var ignoreList: IgnoreList
  /// Told of each file that was looked at because of an event, or that was found changed.
  var onLook: (_ path: BytePath, _ old: FileStamp?, _ new: FileStamp?, Activity) -> Void = {
    _, _, _, _ in
  }
  var onHint: () -> Void = {}
  /// The root's path without links; nil while no folder is there.
  private(set) var location: BytePath?

  let context: WatchContext
  let root: Folder = Folder("")
  private var hinted: [Folder] = []
  private var trail: RenameTrail = RenameTrail()
  var hardLinkCount: Int = 0
  /// Folders in which a look was refused, so that changes may have been missed.
  private var denied: Set<BytePath> = []
  /// Files that have gained a name, whose other names in the tree may not be followed yet.
  var newlyLinked: Set<Fingerprint> = []

  init(context: WatchContext, ignoreList: IgnoreList) {
    self.context = context
    self.ignoreList = ignoreList
  }

  /// Looks at the whole tree, which is now at `location`.
  func attach(to location: BytePath?) {
    if location != self.location { walk(root, unfollowAll) }
    self.location = location
    if location == nil { clear(root) } else { list(root, deeply: true) }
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
      if folder.needsListing { list(folder, deeply: false) }
    }
    followOtherNames()
  }

  /// To be called when a folder's permissions may have changed.
  func retryDenied() {
    let paths = denied
    denied = []
    for folder in paths.compactMap(folder(at:)) { list(folder, deeply: true) }
  }

  /// Looks at one file again, in case no event tells of its change.
  func refresh(_ path: BytePath) {
    guard let folder = folder(at: path.parent), folder.subscription != nil else { return }
    look(at: path.name, in: folder, Hint(activity: .blind))
  }

  /// Where the file with this identity is, or the file that has replaced it after a rename.
  func locate(_ identity: Fingerprint) -> BytePath? {
    var found: BytePath?
    forEachFile { folder, name, stamp in
      if stamp.identity == identity { found = folder.appending(name) }
    }
    guard found == nil, let path = trail.destination(of: identity) else { return found }
    return folder(at: path.parent)?.files[path.name] == nil ? nil : path
  }

  func forEachFile(_ body: (_ folder: BytePath, _ name: BytePath, FileStamp) -> Void) {
    walk(root) { folder in
      for (name, stamp) in folder.files { body(folder.path, name, stamp) }
    }
  }

  private func folder(at path: BytePath) -> Folder? {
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

  private func note(_ event: WatchEvent, in folder: Folder) {
    if event.cookie != 0, let name = event.name {
      trail.note(event, at: folder.path.appending(name), of: folder.files[name]?.identity)
    }
    var activity = Activity()
    activity.note(event.kinds)
    hint(event.name, in: folder, activity, isRenamed: event.kinds.includesAny(of: .naming))
  }

  /// Watches the folder before it lists it, so that nothing falls in between.
  private func list(_ folder: Folder, deeply: Bool) {
    folder.needsListing = false
    guard let path = location?.appending(folder.path) else { return }
    let previous = folder.subscription
    defer { previous?.cancel() }
    folder.subscription = nil
    do {
      folder.subscription = try context.subscribe(at: path, .everyEntry, [.naming, .content]) {
        self.note($0, in: folder)
      }
      let entries = try Self.entries(of: path)
      folder.warnedOf.remove(path)
      var unseen = Set(folder.files.keys).union(folder.folders.keys).union(folder.followed.keys)
      let hint = Hint(activity: .blind, isRenamed: deeply)
      for (name, status) in entries {
        unseen.remove(name)
        record(status, as: name, in: folder, hint)
      }
      for name in unseen { record(nil, as: name, in: folder, hint) }
    } catch {
      folder.subscription?.cancel()
      folder.subscription = nil
      // The files of a folder that cannot be read are still there.
      if error.isAbsent { clear(folder) } else { warn(of: error, at: path, in: folder) }
      if error.code == .system { retry(folder) }
    }
  }

  private static func entries(of path: BytePath) throws(SystemError) -> [(BytePath, FileStatus)] {
    let folder = try Descriptor(path, to: .list)
    var entries: [(BytePath, FileStatus)] = []
    for name in try folder.names() {
      do {
        entries.append((name, try FileStatus(of: name, in: folder)))
      } catch {
        if error.code == .permissionDenied, entries.isEmpty { throw error }
      }
    }
    return entries
  }

  /// A failure such as having no descriptor to spare passes with no event to say so.
  private func retry(_ folder: Folder) {
    context.hub.schedule(at: .now + context.options.pollInterval) {
      if self.folder(at: folder.path) === folder { self.hint(nil, in: folder) }
    }
  }

  func look(at name: BytePath, in folder: Folder, _ hint: Hint) {
    guard let path = location?.appending(folder.path).appending(name) else { return }
    do {
      record(try FileStatus(of: path), as: name, in: folder, hint)
    } catch {
      if error.isAbsent { return record(nil, as: name, in: folder, hint) }
      // A name past the length limit cannot be told from one that has gone.
      if error == .pathTooLong {
        folder.needsListing = true
        return
      }
      warn(of: error, at: path, in: folder)
    }
  }

  /// Brings the picture of one name into line with what is there.
  private func record(_ found: FileStatus?, as name: BytePath, in folder: Folder, _ hint: Hint) {
    guard let location else { return }
    let path = folder.path.appending(name)
    var status = found
    if let found, path != IgnoreRules.fileName,
      ignoreList.ignores(path, isFolder: found.kind == .folder)
    {
      status = nil
    } else if found != nil, location.bytes.count + path.bytes.count >= BytePath.maximumLength {
      warn(of: SystemError.pathTooLong, at: location.appending(path), in: folder)
      status = nil
    }
    if status?.kind != .folder, let child = folder.folders.removeValue(forKey: name) {
      clear(child)
    }

    follow(name, in: folder, status: status)
    let stamp = status.flatMap { Self.stamp(of: $0, at: location.appending(path)) }
    let old = folder.files[name]
    if stamp != old { folder.files[name] = stamp }
    if stamp != old || hint.activity.writer != nil {
      onLook(path, old, stamp, hint.activity.considering(size: stamp?.size))
    }

    guard status?.kind == .folder else { return }
    let child = folder.folders[name] ?? Folder(path)
    folder.folders[name] = child
    if hint.isRenamed || child.subscription == nil {
      list(child, deeply: true)
    } else if !hint.activity.isBlind {
      retryDenied()
    }
  }

  /// Forgets a folder that is gone, with all that was in it.
  private func clear(_ top: Folder) {
    walk(top) { folder in
      folder.subscription?.cancel()
      unfollowAll(in: folder)
      for (name, stamp) in folder.files {
        onLook(folder.path.appending(name), stamp, nil, .carried)
      }
      (folder.subscription, folder.needsListing, folder.files) = (nil, false, [:])
    }
    top.folders = [:]
  }

  func warn(of error: any Error, at path: BytePath, in folder: Folder) {
    if (error as? SystemError)?.code == .permissionDenied { denied.insert(folder.path) }
    guard folder.warnedOf.insert(path).inserted else { return }
    context.warn(DocwatchError(cannot: "watch", path, error))
  }
}
