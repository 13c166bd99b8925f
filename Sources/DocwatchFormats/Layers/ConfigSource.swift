/// What has set a value of a layered configuration.
public enum ConfigSource: Hashable, Sendable, CustomStringConvertible {
  /// No layer has the key.
  case defaults
  /// A line of a file, counted from one.
  case file(path: String, line: Int)
  /// An environment variable.
  case variable(name: String)
  /// What was asked for is no key of the configuration, such as a computed property.
  case unknown

  /// Such as `/etc/myd/config.toml:3` or `$MYD_PORT`.
  public var description: String {
    switch self {
    case .defaults: "the defaults"
    case .file(let path, let line): "\(path):\(line)"
    case .variable(let name): "$\(name)"
    case .unknown: "unknown"
    }
  }
}
