/// How much history is kept for a container. The newest version of a file is always kept.
public struct HistoryLimits: Hashable, Sendable {
  /// How long a version is kept after it was replaced.
  public var age: Duration
  /// The most bytes that the history should take up.
  public var size: Int
  /// Files with more bytes than this are listed without their content.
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
}
