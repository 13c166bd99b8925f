import DocwatchSystem

/// Looking at whole folders.
extension FileTree {
  /// How many folders are read side by side before what they hold is taken in.
  private static let waveSize: Int = 128

  /// The kernel looks up each name of a path. So below a path this long, a folder is opened through the one above it,
  /// for as long as only so many wait that each can hold a descriptor.
  private static let longPath: Int = 128
  private static let mostHeldOpen: Int = 32

  /// Lists the folders, and those in them that are not watched yet; `deeply`, all those in them.
  func list(_ folders: [Folder], deeply: Bool) {
    guard let location else { return }
    var waiting = folders.map { (folder: $0, deeply: deeply, parent: Descriptor?.none) }[...]
    while !waiting.isEmpty {
      // Each is watched before it is read, so that nothing falls in between.
      let wave = waiting.prefix(Self.waveSize).filter {
        isInTree($0.folder) && watch($0.folder, in: $0.parent)
      }
      let holdsOpen = waiting.count <= Self.mostHeldOpen
      // A slice would keep the descriptors of those that are done.
      waiting = holdsOpen ? [] : waiting.dropFirst(Self.waveSize)
      wave.map {
        (
          path: $0.folder.path, parent: $0.parent,
          rules: rules(for: $0.folder, readingFiles: $0.deeply)
        )
      }
      .forEachInParallel { job in
        Result { () throws(SystemError) in
          let folder = try Descriptor(
            job.parent == nil ? location.appending(job.path) : job.path.name, in: job.parent,
            to: .list)
          let listing = try Listing(of: folder, at: job.path, in: location, rules: job.rules)
          return (listing, holdsOpen && job.path.bytes.count > Self.longPath ? folder : nil)
        }
      } then: { index, result in
        let (folder, deeply, _) = wave[index]
        // The listing of a folder above may have shown that it is gone.
        guard folder.subscription != nil else { return }
        switch result {
        case .success(let (listing, open)):
          waiting += record(listing, of: folder, deeply: deeply).map { ($0, true, open) }
        case .failure(let error): giveUp(on: folder, after: error)
        }
      }
    }
  }

  private func rules(for folder: Folder, readingFiles: Bool) -> Listing.Rules {
    let outer = folder.parent?.ignoreList
    return Listing.Rules(
      files: folder.ignoreFiles, list: readingFiles ? outer ?? outermostRules : folder.ignoreList,
      readsFiles: readingFiles)
  }

  private func isInTree(_ folder: Folder) -> Bool { folder === root || folder.parent != nil }

  /// Returns whether the folder is now watched.
  private func watch(_ folder: Folder, in parent: Descriptor?) -> Bool {
    folder.needsListing = false
    guard let path = location?.appending(folder.path) else { return false }
    do {
      let subscription = try context.subscribe(
        at: path, in: parent, .everyEntry, [.naming, .content]
      ) {
        self.note($0, in: folder)
      }
      folder.subscription?.cancel()
      folder.subscription = subscription
      return true
    } catch {
      giveUp(on: folder, after: error)
      return false
    }
  }

  /// Returns the folders in it that are to be listed next.
  private func record(_ listing: Listing, of folder: Folder, deeply: Bool) -> [Folder] {
    if let location { folder.warnedOf.remove(location.appending(folder.path)) }
    folder.ignoreFiles = listing.ignoreFiles
    folder.ignoreList = listing.ignoreList
    listing.warnings.forEach(context.warn)
    let hint = Hint(activity: .blind, isRenamed: deeply)
    let others = Set(listing.others.lazy.map(\.name))
    var gone: [BytePath] = []
    func check(_ name: BytePath) {
      if listing.plainFiles[name] == nil, !others.contains(name) { gone.append(name) }
    }
    folder.files.forEachFile { name, _ in check(name) }
    for name in [folder.folders.keys.map(\.self), folder.followed.keys.map(\.self)].joined() {
      check(name)
    }

    if folder.isEmpty {
      folder.files = listing.plainFiles
      if let onLook {
        folder.files.forEachFile { onLook(folder.path.appending($0), nil, $1, hint.activity) }
      }
    } else {
      listing.plainFiles.forEachFile { name, stamp in
        forgetFolder(name, in: folder)
        unfollow(name, in: folder)
        update(name, in: folder, to: stamp, hint.activity)
      }
    }
    let next = listing.others.compactMap { record($0.status, as: $0.name, in: folder, hint) }
    for name in gone { _ = record(nil, as: name, in: folder, hint) }
    return next
  }

  private func giveUp(on folder: Folder, after error: SystemError) {
    folder.subscription?.cancel()
    folder.subscription = nil
    // The files of a folder that cannot be read are still there.
    if error.isAbsent { return clear(folder) }
    if let location { warn(of: error, at: location.appending(folder.path), in: folder) }
    guard error.code == .system else { return }
    // A failure such as having no descriptor to spare passes with no event to say so.
    context.hub.schedule(at: .now + context.options.pollInterval) {
      if self.isInTree(folder) { self.hint(nil, in: folder) }
    }
  }
}
