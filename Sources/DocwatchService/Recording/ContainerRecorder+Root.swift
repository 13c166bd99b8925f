import DocwatchHistory
import DocwatchSystem

/// Telling a container from what an unmounted disk leaves in its place.
extension ContainerRecorder {
  /// Throws if the container's folder is gone or unreadable, or if it is what an unmounted disk
  /// leaves behind: another folder than before, which is empty or no longer a mount point.
  package func checkRoot() throws {
    do {
      let folder = try Descriptor(root, to: .list)
      let (identity, isMounted) = (
        try FileStatus(of: root).lastingIdentity.stored, root.isMountPoint
      )
      let known = try store.read { (try $0.fact(.rootIdentity), try $0.fact(.rootIsMounted) == 1) }
      if known == (identity, isMounted) { return }
      if known.0 != nil, known.0 != identity, try folder.names().isEmpty || (known.1 && !isMounted)
      {
        throw Refusal(
          .notFound, "it seems to be unmounted; if it is as it should be, run `docwatch add` again")
      }
      try adoptRoot()
    } catch {
      throw DocwatchError(cannot: "watch", root, error)
    }
  }

  /// Takes the folder that is there now for the container.
  package func adoptRoot() throws {
    let (identity, isMounted) = (try FileStatus(of: root).lastingIdentity.stored, root.isMountPoint)
    try store.write { transaction in
      try transaction.set(.rootIdentity, to: identity)
      try transaction.set(.rootIsMounted, to: isMounted ? 1 : 0)
    }
  }
}
