import DocwatchSystem

/// How a path leads to its target at one moment, and what must be watched to see that change.
struct Route {
  struct Step: Hashable {
    var path: BytePath
    var identity: Fingerprint
    var scope: Subscription.Scope
    var kinds: EventKinds

    /// Whether this is a folder that the path leads through.
    var isAncestor: Bool { scope == .itself && kinds == .moved }
  }

  private(set) var steps: [Step] = []
  /// The path without links, and what is there; nil if the path leads nowhere.
  private(set) var target: (path: BytePath, status: FileStatus)?

  /// Walks an absolute path as the kernel would.
  ///
  /// Folders on the way are watched only for their own renaming, so that the traffic in `/tmp` or
  /// a home folder wakes nobody. Before such a folder can be deleted or replaced, the next step in
  /// it has to go, and that is seen.
  init(to path: BytePath, fileKinds: EventKinds) {
    guard let root = try? FileStatus(of: "/") else { return }
    var trail: [(path: BytePath, status: FileStatus)] = [("/", root)]
    var remaining = Array(path.components.reversed())
    var links = 0
    while let name = remaining.popLast(), let folder = trail.last {
      if name == ".." {
        if trail.count > 1 { trail.removeLast() }
        continue
      }
      let next = folder.path.appending(name)
      let status = try? FileStatus(of: next)
      if let status, status.kind == .folder {
        trail.append((next, status))
        add(next, status, .itself, .moved)
      } else if status?.kind == .link, links < BytePath.maximumLinks {
        add(folder.path, folder.status, .entry(name), .naming)
        guard let destination = try? next.linkTarget() else { return }
        links += 1
        remaining += destination.components.reversed()
        if destination.isAbsolute { trail.removeLast(trail.count - 1) }
      } else {
        add(folder.path, folder.status, .entry(name), [.naming, .content])
        guard let status, remaining.isEmpty, status.kind != .link else {
          addRemoval(ofLastIn: trail)
          return
        }
        // Only the inode's own watch sees writes through a hard link elsewhere.
        if status.kind == .file { add(next, status, .itself, fileKinds) }
        target = (next, status)
        return
      }
    }
    target = trail.last
    addRemoval(ofLastIn: trail)
  }

  /// A deleted folder says nothing while it is some process's working directory; its parent does.
  private mutating func addRemoval(ofLastIn trail: [(path: BytePath, status: FileStatus)]) {
    guard let folder = trail.last, let parent = trail.dropLast().last else { return }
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
