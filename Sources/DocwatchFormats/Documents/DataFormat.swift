import FoundationEssentials

/// A file's bytes as they are. Edits on both sides are always a conflict.
public struct DataFormat: DocumentFormat {
  /// Creates the format.
  public init() {}

  /// Returns the bytes.
  public func decode(_ data: Data) -> Data { data }

  /// Returns the bytes.
  public func encode(_ value: Data) -> Data { value }

  /// Whether the bytes are the same.
  public func isSame(_ left: Data, _ right: Data) -> Bool { left == right }

  /// True: the value is all that the file holds.
  public var keepsUnknownContent: Bool { true }
}

extension DocumentFormat where Self == DataFormat {
  /// A file's bytes as they are.
  public static var data: DataFormat { DataFormat() }
}
