import DocwatchFormats

extension DocumentFormat {
  /// A `Codable` value as YAML. The Swift type decides what a scalar without quotes is, so `no` and
  /// `1.10` are strings where a string is wanted.
  public static func yaml<Content>(_ options: CodingOptions = CodingOptions()) -> Self
  where Self == KeyedFormat<Content> {
    LibYAML.use()
    return KeyedFormat(YAMLSyntax(), options: options)
  }
}
