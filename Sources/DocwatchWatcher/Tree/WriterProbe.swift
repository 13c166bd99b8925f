import DocwatchStorage
import DocwatchSystem

/// Asks the kernel whether files have a writer, which takes opening them. It does that in a private
/// descriptor table, so that closing them again drops none of the app's POSIX locks.
struct WriterProbe: Sendable {
  /// How many files a thread takes at a time. Fewer than this are not worth a survey.
  private static let filesPerJob: Int = 64

  /// The folder to which paths are relative.
  let root: BytePath
  let protectsFileLocks: Bool

  func writer(of path: BytePath) -> WriterPresence {
    openingFiles { try Descriptor(root.appending(path), to: .read).writer } ?? .unknown
  }

  /// Finds out for many files at once that they have no writer, which is most of what a storm of
  /// changes costs. It uses several threads, and asks once for each folder whether it is remote.
  ///
  /// Calls `body` with each index of `paths` in order, and the stamp that the file had just after
  /// it was seen to have no writer. Without a stamp, nothing is known.
  func survey(_ paths: [BytePath], _ body: (_ index: Int, FileStamp?) -> Void) {
    guard paths.count >= Self.filesPerJob else {
      for index in paths.indices { body(index, nil) }
      return
    }
    let jobs = stride(from: 0, to: paths.count, by: Self.filesPerJob).map {
      paths[$0...].prefix(Self.filesPerJob)
    }
    jobs.forEachInParallel { job in
      openingFiles { stampsWithoutWriter(of: job) } ?? job.map { _ in nil }
    } then: { index, stamps in
      for (index, stamp) in zip(jobs[index].indices, stamps) { body(index, stamp) }
    }
  }

  /// Nil if `body` fails, or if it cannot be run without endangering the app's locks.
  private func openingFiles<Result>(_ body: () throws -> Result) -> Result? {
    try? protectsFileLocks ? withPrivateDescriptors(body) : body()
  }

  private func stampsWithoutWriter(of paths: ArraySlice<BytePath>) -> [FileStamp?] {
    var last: (parent: BytePath, localFolder: Descriptor?)?
    return paths.map { path in
      let parent = path.parent
      if parent != last?.parent {
        let folder = try? Descriptor(root.appending(parent), to: .pin)
        last = (parent, folder?.isRemote == false ? folder : nil)
      }
      // A file in a local folder may still be remote, if it is a mount point or a link. The first
      // is checked here. For a link this gives the target's stamp, which is not the one that the
      // tree keeps, so the caller asks about it again with `writer(of:)`.
      guard let folder = last?.localFolder,
        let file = try? Descriptor(path.name, in: folder, to: .read), file.localWriter == .absent,
        let status = try? file.status(), !status.isMountPoint
      else { return nil }
      return status.stamp
    }
  }
}
