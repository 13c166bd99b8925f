/// How much history is kept for a container. The newest version of a file is always kept, and so is
/// the last of a deleted one. A negative limit counts as zero.
public struct HistoryLimits: Hashable, Sendable {
  /// How long a version is kept after it was replaced, up to a century.
  public var age: Duration
  /// The most bytes that the history should take up.
  public var size: Int
  /// Files with more bytes than this are listed without their content. It counts as 512 MiB at
  /// most.
  public var fileSize: Int

  /// The most that ``fileSize`` can be, which leaves room under SQLite's limit for one value.
  package static let largestFileSize: Int = 512 << 20

  /// Creates limits.
  public init(
    age: Duration = .seconds(30 * 86400), size: Int = 500_000_000, fileSize: Int = 64 << 20
  ) {
    self.age = age
    self.size = size
    self.fileSize = fileSize
  }

  /// Within what can be stored and reckoned with: whole seconds up to a century, nothing negative.
  package var clamped: HistoryLimits {
    let age = min(max(age, .zero), .seconds(36500 * 86400))
    return HistoryLimits(
      age: .seconds(age.components.seconds), size: max(size, 0),
      fileSize: min(max(fileSize, 0), Self.largestFileSize))
  }
}
