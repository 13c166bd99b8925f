import FoundationEssentials

/// A file's bytes as they are. Edits on both sides are always a conflict.
public struct DataFormat: DocumentFormat {
  /// Creates the format.
  public init() {}

  /// Returns the bytes.
  public func decode(_ data: Data) -> Data { data }

  /// Returns the bytes.
  public func encode(_ value: Data) -> Data { value }
}

extension DocumentFormat where Self == DataFormat {
  /// A file's bytes as they are.
  public static var data: DataFormat { DataFormat() }
}
