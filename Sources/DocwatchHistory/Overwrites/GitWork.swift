import DocwatchMerge
import DocwatchSystem

/// Tells whether git has written a file, from the traces that it leaves. It runs no program.
///
/// Git holds `index.lock` while it checks files out, and then notes the size and the modification time of
/// each in its index. See gitformat-index(5). One object is for one moment: it reads each index once.
final class GitWork {
  private final class Repository {
    let folder: BytePath
    /// When a git that is still at work took its lock.
    let lockedSince: Timestamp?
    private let index: [UInt8]
    /// For each second that has been asked about: where the entries are, by nanoseconds and size.
    private var entries: [Int: [ArraySlice<UInt8>: Int]] = [:]

    init(_ folder: BytePath) {
      self.folder = folder
      // The lock first: once that is gone, the index is complete.
      lockedSince = (try? FileStatus(of: folder.appending("index.lock"))).map {
        $0.born ?? $0.stamp.changed
      }
      index = GitWork.bytes(of: folder.appending("index"), limit: GitWork.largestIndex) ?? []
    }

    /// The name of the object that the index has for a file of this size and time, padded to 32 bytes.
    ///
    /// In every version of the index, an entry has the seconds, the nanoseconds, five more words, the size and the
    /// name. So the seconds are searched for, and nothing has to be parsed.
    func object(size: Int, modified: Timestamp) -> ArraySlice<UInt8>? {
      func word(_ number: Int) -> ArraySlice<UInt8> {
        [24, 16, 8, 0].map { UInt8(truncatingIfNeeded: number >> $0) }[...]
      }
      let (seconds, nanoseconds) = modified.nanoseconds.quotientAndRemainder(
        dividingBy: 1_000_000_000)
      if entries[seconds] == nil {
        var (found, start): ([ArraySlice<UInt8>: Int], Int) = ([:], 0)
        let wanted = word(seconds)
        while start + 64 <= index.count,
          let at = index.position(of: wanted[0], in: start..<index.count - 63)
        {
          if index[at..<at + 4] == wanted {
            found[index[at + 4..<at + 8] + index[at + 28..<at + 32]] = at
          }
          start = at + 1
        }
        entries[seconds] = found
      }
      return entries[seconds]?[word(nanoseconds) + word(size)].map { index[$0 + 32..<$0 + 64] }
    }
  }

  /// A lock that is older has been left by a git that was killed.
  private static let longestCheckout: Duration = .seconds(600)
  /// From the creation of a file to its last write.
  private static let longestWrite: Duration = .seconds(1)
  private static let largestIndex: Int = 256 << 20

  private var repositories: [BytePath: Repository?] = [:]

  func isInRepository(_ file: BytePath) -> Bool { repository(around: file.parent) != nil }

  /// `size` and `modified` are those that the file had when it was read.
  func hasWritten(_ file: BytePath, size: Int, modified: Timestamp) -> Bool {
    guard let repository = repository(around: file.parent) else { return false }
    // Git makes each file anew. If one is written in place, `git status` can give it such an entry too.
    let now = try? FileStatus(of: file)
    if let born = now?.born, modified - born > Self.longestWrite { return false }
    if let start = repository.lockedSince, start <= modified,
      modified - start < Self.longestCheckout
    {
      return true
    }
    // A rebase may have written the file once more since.
    return [(size, modified), now.map { ($0.size, $0.stamp.modified) }].compactMap { $0 }.contains {
      size, modified in
      repository.object(size: size, modified: modified).map {
        !Self.wasAdded(object: $0, after: modified, in: repository)
      } ?? false
    }
  }

  private func repository(around folder: BytePath) -> Repository? {
    if let known = repositories[folder] { return known }
    let found =
      Self.gitFolder(in: folder).map(Repository.init)
      ?? (folder.parent == folder ? nil : repository(around: folder.parent))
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
