import DocwatchMerge
import DocwatchSystem

/// Tells whether git has written a file, from the traces that it leaves. It runs no program.
///
/// Git holds `index.lock` while it checks files out, and then notes the size and the modification time of
/// each in its index. See gitformat-index(5). One object is for one moment: it reads each index once.
final class GitWork {
  private struct Repository {
    let folder: BytePath
    /// When a git that is still at work took its lock.
    let lockedSince: Timestamp?
    let index: [UInt8]
  }

  /// A lock that is older has been left by a git that was killed.
  private static let longestCheckout: Duration = .seconds(600)
  private static let largestIndex: Int = 256 << 20

  private var repositories: [BytePath: Repository?] = [:]

  /// `size` and `modified` are those that the file had when it was read.
  func hasWritten(_ file: BytePath, size: Int, modified: Timestamp) -> Bool {
    guard let repository = repository(around: file.parent) else { return false }
    if let start = repository.lockedSince, start <= modified,
      modified - start < Self.longestCheckout
    {
      return true
    }
    // A rebase may have written the file once more since.
    let now = try? FileStatus(of: file).stamp
    return Self.hasCheckedOut(size: size, modified: modified, in: repository)
      || now.map { Self.hasCheckedOut(size: $0.size, modified: $0.modified, in: repository) }
        == true
  }

  private func repository(around folder: BytePath) -> Repository? {
    if let known = repositories[folder] { return known }
    let found =
      Self.gitFolder(in: folder).map { git in
        // The lock first: once that is gone, the index is complete.
        let lock = try? FileStatus(of: git.appending("index.lock"))
        let index = git.appending("index")
        return Repository(
          folder: git, lockedSince: lock.map { $0.born ?? $0.stamp.changed },
          index: Self.bytes(of: index, limit: Self.largestIndex) ?? [])
      } ?? (folder.parent == folder ? nil : repository(around: folder.parent))
    repositories[folder] = found
    return found
  }

  /// In a submodule or a second work tree, `.git` is a file that names the folder.
  private static func gitFolder(in folder: BytePath) -> BytePath? {
    let git = folder.appending(".git")
    if (try? FileStatus(of: git, followLinks: true))?.kind == .folder { return git }
    guard let line = bytes(of: git, limit: 8192), line.starts(with: "gitdir:".utf8) else {
      return nil
    }
    return folder.appending(BytePath(line.dropFirst(7).trimmed))
  }

  /// Nil unless a regular file is there. Reading a FIFO would block.
  private static func bytes(of path: BytePath, limit: Int) -> [UInt8]? {
    (try? FileStatus(of: path))?.kind == .file
      ? try? path.contents(limit: limit, as: [UInt8].self) : nil
  }

  /// In every version of the index, an entry has the modification time, five more words, the size and the
  /// object's name. So the time is searched for, and nothing has to be parsed.
  private static func hasCheckedOut(size: Int, modified: Timestamp, in repository: Repository)
    -> Bool
  {
    func word(_ number: Int) -> [UInt8] {
      [24, 16, 8, 0].map { UInt8(truncatingIfNeeded: number >> $0) }
    }
    let (seconds, nanoseconds) = modified.nanoseconds.quotientAndRemainder(
      dividingBy: 1_000_000_000)
    let (time, index) = (word(seconds) + word(nanoseconds), repository.index)
    var start = 0
    while start + 64 <= index.count,
      let at = index.position(of: time[0], in: start..<index.count - 63)
    {
      start = at + 1
      guard index.matches(at..<at + 8, time, time.indices),
        index[at + 28..<at + 32] == word(size)[...]
      else { continue }
      return !wasAdded(object: index[at + 32..<at + 64], after: modified, in: repository)
    }
    return false
  }

  /// `git add` makes such an entry too, but writes or touches the object after the file was saved.
  private static func wasAdded(
    object name: ArraySlice<UInt8>, after save: Timestamp, in repository: Repository
  ) -> Bool {
    let digits = name.map { String($0, radix: 16).padded(toRight: 2, with: "0") }.joined()
    let shared = bytes(of: repository.folder.appending("commondir"), limit: 8192)
    let objects = repository.folder.appending(BytePath(shared?[...].trimmed ?? [])).appending(
      "objects")
    // A name has 40 digits with SHA-1, and 64 with SHA-256.
    return [40, 64].contains { length in
      let file = objects.appending("\(digits.prefix(2))/\(digits.prefix(length).dropFirst(2))")
      return (try? FileStatus(of: file)).map { $0.stamp.modified > save } ?? false
    }
  }
}
