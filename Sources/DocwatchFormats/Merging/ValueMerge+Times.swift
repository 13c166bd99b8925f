import DocwatchMerge
import DocwatchSystem

extension ValueMerge {
  /// Editors set a key such as `updated` on each save, so two edits would always conflict there.
  func laterTime(_ versions: Versions, for key: Node) -> Node? {
    guard let mine = versions.mine, let theirs = versions.theirs, mine != versions.base,
      theirs != versions.base, Self.isTimeOfModification(key)
    else { return nil }
    if mine.kind == .number, theirs.kind == .number, let my: Int = Number.integer(mine.bytes),
      let their: Int = Number.integer(theirs.bytes)
    {
      // Smaller numbers are counts or years, and not seconds since 1970.
      return min(my, their) < 1_000_000_000 ? nil : my >= their ? mine : theirs
    }
    guard let my = CalendarTime(iso8601: mine.bytes),
      let their = CalendarTime(iso8601: theirs.bytes)
    else { return nil }
    // A time with no zone can be compared with one that has a zone only if they are days apart.
    let distance =
      Double(my.secondsSince1970 - their.secondsSince1970) + my.subsecond - their.subsecond
    guard (my.offset == nil) == (their.offset == nil) || abs(distance) > 86_400 else { return nil }
    return distance >= 0 ? mine : theirs
  }

  /// Such as `updated`, `lastmod`, `modified_at` or `date modified`.
  private static func isTimeOfModification(_ key: Node) -> Bool {
    var name = key.bytes.filter(\.isLetter).map(\.lowercased)[...]
    for word in ["date", "time", "last"] where name.starts(with: word.utf8) {
      name.removeFirst(word.count)
    }
    let stems = ["updated", "update", "modified", "modification", "mod", "edited", "changed"]
    return name.elementsEqual("mtime".utf8)
      || stems.contains { stem in
        ["", "at", "on", "date", "time", "datetime"].contains {
          name.elementsEqual((stem + $0).utf8)
        }
      }
  }
}
