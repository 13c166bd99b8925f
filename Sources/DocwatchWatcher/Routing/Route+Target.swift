import DocwatchSystem

extension Route {
  /// What a path led to at one look: enough to tell whether the next look finds it changed.
  struct Target {
    /// The coarsest step of any filesystem's timestamps (FAT's).
    private static let timestampStep: Duration = .seconds(2)

    /// The path without links.
    var path: BytePath
    let identity: Fingerprint
    /// Stands for a file's stamp. For a folder it is the identity, so changes inside do not count.
    let digest: Int
    let kind: FileStatus.Kind
    let isEmpty: Bool
    /// Whether the file had changed so recently that one more write might get the same timestamp.
    /// An equal digest at the next look then proves nothing.
    let wasJustChanged: Bool

    init(_ path: BytePath, _ status: FileStatus) {
      let stamp = status.stamp
      self.path = path
      identity = stamp.identity
      kind = status.kind
      isEmpty = stamp.size == 0
      wasJustChanged = kind == .file && stamp.age < Self.timestampStep
      digest = kind == .folder ? identity.stored : stamp.digest()
    }
  }
}
