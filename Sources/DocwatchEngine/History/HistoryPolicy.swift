import DocwatchHistory

/// Whether a container's open documents are recorded in history.
public struct HistoryPolicy: Hashable, Sendable {
  package let isOn: Bool?
  let limits: HistoryLimits?

  /// On for an app's container and in a folder registered with `docwatch add`; otherwise off, so
  /// that secrets are not copied unawares.
  public static let automatic: HistoryPolicy = HistoryPolicy(isOn: nil, limits: nil)
  /// This process records nothing.
  public static let off: HistoryPolicy = HistoryPolicy(isOn: false, limits: nil)

  /// On in any folder. In a registered one, the limits given to `docwatch add` stand.
  public static func on(_ limits: HistoryLimits = HistoryLimits()) -> HistoryPolicy {
    HistoryPolicy(isOn: true, limits: limits.clamped)
  }
}
