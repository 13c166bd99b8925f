import DocwatchSystem

/// Where recently renamed files went, by the kernel's word. It finds a file that was renamed and at
/// once replaced by a save, which has left nothing of its inode to look for.
struct RenameTrail {
  private static let capacity: Int = 256

  private var leaving: (cookie: UInt32, file: Fingerprint)?
  private var renames: [(file: Fingerprint, destination: BytePath)] = []

  /// `file` is what was last seen at `path`.
  mutating func note(_ event: WatchEvent, at path: BytePath, of file: Fingerprint?) {
    guard event.kinds.contains(.movedIn) else {
      leaving = file.map { (event.cookie, $0) }
      return
    }
    guard let leaving, leaving.cookie == event.cookie else { return }
    renames = renames.suffix(Self.capacity - 1) + [(leaving.file, path)]
  }

  func destination(of file: Fingerprint) -> BytePath? {
    renames.last { $0.file == file }?.destination
  }
}
