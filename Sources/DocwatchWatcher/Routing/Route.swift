import DocwatchSystem

/// How a path leads to its target at one moment, and what must be watched to see that change.
struct Route {
  struct Step: Hashable {
    var path: BytePath
    var identity: Fingerprint
    var scope: Subscription.Scope
    var kinds: EventKinds
  }

  /// The folders that the path leads through, each watched for its own renaming.
  private(set) var ancestors: [Step] = []
  /// All else that must be watched: the links on the way, the last name, and the file.
  private(set) var steps: [Step] = []
  /// Nil if the path leads nowhere.
  var target: Target?

  /// Walks an absolute path as the kernel would.
  ///
  /// Folders on the way are watched only for their own renaming, so that the traffic in `/tmp` or
  /// a home folder wakes nobody. Before such a folder can be deleted or replaced, the next step in
  /// it has to go, and that is seen.
  init(to path: BytePath, fileKinds: EventKinds) {
    guard let root = try? FileStatus(of: "/") else { return }
    var folders: [(path: BytePath, status: FileStatus)] = [("/", root)]
    var remaining = Array(path.components.reversed())
    var links = 0
    while let name = remaining.popLast(), let folder = folders.last {
      if name == ".." {
        if folders.count > 1 { folders.removeLast() }
        continue
      }
      let next = folder.path.appending(name)
      let status = try? FileStatus(of: next)
      if let status, status.kind == .folder {
        folders.append((next, status))
        let step = Step(path: next, identity: status.identity, scope: .itself, kinds: .moved)
        if !ancestors.contains(step) { ancestors.append(step) }
      } else if status?.kind == .link, links < BytePath.maximumLinks {
        add(folder.path, folder.status, .entry(name), .naming)
        guard let destination = try? next.linkTarget() else { return }
        links += 1
        remaining += destination.components.reversed()
        if destination.isAbsolute { folders.removeLast(folders.count - 1) }
      } else {
        add(folder.path, folder.status, .entry(name), [.naming, .content])
        guard let status, remaining.isEmpty, status.kind != .link else {
          addRemoval(ofLastIn: folders)
          return
        }
        // Only the inode's own watch sees writes through a hard link elsewhere.
        if status.kind == .file { add(next, status, .itself, fileKinds) }
        target = Target(next, status)
        return
      }
    }
    target = folders.last.map { Target($0.path, $0.status) }
    addRemoval(ofLastIn: folders)
  }

  /// Watches for the deletion of the last folder. While it is some process's working directory, a
  /// deleted folder's own watch gets no event, so its name is watched in its parent.
  private mutating func addRemoval(ofLastIn folders: [(path: BytePath, status: FileStatus)]) {
    guard let folder = folders.last, let parent = folders.dropLast().last else { return }
    add(parent.path, parent.status, .entry(folder.path.name), [.removed, .movedIn])
    add(folder.path, folder.status, .itself, .attributes)
  }

  private mutating func add(
    _ path: BytePath, _ status: FileStatus, _ scope: Subscription.Scope, _ kinds: EventKinds
  ) {
    let step = Step(path: path, identity: status.identity, scope: scope, kinds: kinds)
    // Links can lead through a folder again.
    if !steps.contains(step) { steps.append(step) }
  }
}
