import DocwatchSystem

/// Finds out for many files at once that they have no writer, which is most of what a storm of
/// changes costs. It asks on several threads, and once a folder what need not be asked once a file.
enum WriterSurvey {
  /// How many files a thread takes at a time. Fewer than this are not worth a survey.
  private static let share: Int = 64

  /// Calls `body` with each index of `paths` in order, and the stamp that the file had just after
  /// it was seen to have no writer. Without a stamp, nothing is known. Paths are relative to `root`.
  static func run(
    on paths: [BytePath], in root: BytePath, _ body: (_ index: Int, _ atRest: FileStamp?) -> Void
  ) {
    guard paths.count >= share else {
      for index in paths.indices { body(index, nil) }
      return
    }
    let shares = stride(from: 0, to: paths.count, by: share).map { paths[$0...].prefix(share) }
    shares.forEachInParallel {
      stampsAtRest(of: $0, in: root)
    } then: { index, stamps in
      for (index, stamp) in zip(shares[index].indices, stamps) { body(index, stamp) }
    }
  }

  private static func stampsAtRest(of paths: ArraySlice<BytePath>, in root: BytePath)
    -> [FileStamp?]
  {
    var last: (parent: BytePath, localFolder: Descriptor?)?
    return paths.map { path in
      let parent = path.parent
      if parent != last?.parent {
        let folder = try? Descriptor(root.appending(parent), to: .pin)
        last = (parent, folder?.isRemote == false ? folder : nil)
      }
      // A link or a mount may lead to a remote file. A link's stamp is not its file's, so it
      // matches nothing.
      guard let folder = last?.localFolder,
        let file = try? Descriptor(path.name, in: folder, to: .read), file.localWriter == .absent,
        let status = try? file.status(), !status.isMountPoint
      else { return nil }
      return status.stamp
    }
  }
}
