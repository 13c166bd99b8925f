import DocwatchHistory
import DocwatchSystem

extension ConflictSide {
  var json: JSONLine {
    JSONLine { line in
      line.add("origin", origin.description)
      line.add("app", app)
      line.add("device", device?.id)
      line.add("device_name", device?.name)
      line.add("time", time.date.asTimestamp)
    }
  }
}

extension ConflictSide? {
  /// Such as ` (phone, 2026-01-05 10:00:00)`, to follow a name. Empty unless the device is known.
  var byline: String {
    guard let side = self, let device = side.device else { return "" }
    return " (\(device), \(side.time.date.asLocalTime))"
  }
}
