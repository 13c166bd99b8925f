import DocwatchSystem
import FoundationEssentials

/// The names of conflict copies: `notes.conflict-20260105-100000.md`, in UTC, with `-2` and so on
/// after the time if that name is taken.
package enum ConflictName {
  private static let marker: [UInt8] = Array(".conflict-".utf8)
  private static let syncthingMarker: [UInt8] = Array(".sync-conflict-".utf8)
  /// The marker, the time and a counter.
  private static let room: Int = 32

  /// What the copies of a document are called without their marker: the document's own name,
  /// unless that had to be shortened.
  package static func key(ofDocument name: BytePath) -> BytePath {
    let (stem, ending) = parts(of: name)
    return BytePath(stem + ending)
  }

  /// Nil for a name that is not a conflict copy's.
  package static func key(ofCopy name: BytePath) -> BytePath? {
    removing(marker, from: name) { $0.count <= 1 && $0.joined().allSatisfy(digits.contains) }
  }

  /// The document's name, for one of Syncthing's copies:
  /// `notes.sync-conflict-20260105-100000-DEVICE7.md`.
  package static func document(ofSyncthingCopy name: BytePath) -> BytePath? {
    removing(syncthingMarker, from: name) { $0.map(\.count) == [7] }
  }

  /// The short id of the device whose version has won. Nil if the name is not that of one of Syncthing's copies.
  package static func winner(ofSyncthingCopy name: BytePath) -> String? {
    var device: String?
    let document = removing(syncthingMarker, from: name) { fields in
      device = fields.first.map { String(decoding: $0, as: UTF8.self) }
      return fields.map(\.count) == [7]
    }
    return document == nil ? nil : device
  }

  /// How the names of Syncthing's copies of a document begin.
  package static func startOfSyncthingCopies(of name: BytePath) -> BytePath {
    BytePath(name.bytes[..<(name.bytes.lastIndex(of: dot) ?? name.bytes.count)] + syncthingMarker)
  }

  /// As `key(ofCopy:)`, for Syncthing's copies too.
  package static func key(ofAnyCopy name: BytePath) -> BytePath? {
    key(ofCopy: name) ?? document(ofSyncthingCopy: name).map(key(ofDocument:))
  }

  /// Whether one copy was made before another, by the time and the counter in their names.
  package static func isOlder(_ first: BytePath, than second: BytePath) -> Bool {
    let numbers = [first, second].map { copy in
      let fields = copy.name.text.split(separator: "conflict-").last?.prefix { $0 != "." } ?? ""
      return fields.split(separator: "-").compactMap { Int($0) }
    }
    return numbers[0] == numbers[1]
      ? first < second : numbers[0].lexicographicallyPrecedes(numbers[1])
  }

  /// The name without the marker, the time, and the fields after that.
  private static func removing(
    _ marker: [UInt8], from name: BytePath, allowing isTail: (ArraySlice<ArraySlice<UInt8>>) -> Bool
  ) -> BytePath? {
    let bytes = name.bytes
    guard
      let start = bytes.indices.last(where: {
        bytes[$0] == dot && bytes[$0...].starts(with: marker)
      })
    else { return nil }
    let time = bytes[(start + marker.count)...].prefix { $0 != dot }
    let fields = time.split(separator: UInt8(ascii: "-"), omittingEmptySubsequences: false)
    guard fields.map(\.count).starts(with: [8, 6]), isTail(fields.dropFirst(2)),
      fields.prefix(2).joined().allSatisfy(digits.contains)
    else { return nil }
    return BytePath(bytes[..<start] + bytes[time.endIndex...])
  }

  /// Offers names for a new copy until `take` has used one, and returns that.
  package static func firstFree(for name: BytePath, take: (BytePath) throws -> Bool) rethrows
    -> BytePath
  {
    var attempt = 1
    while true {
      let copy = copy(of: name, attempt: attempt)
      if try take(copy) { return copy }
      attempt += 1
    }
  }

  private static func copy(of name: BytePath, attempt: Int) -> BytePath {
    let time = CalendarTime(secondsSince1970: Int(Date().timeIntervalSince1970))?.iso8601 ?? ""
    let stamp = time.filter { $0.isNumber || $0 == "T" }.replacing("T", with: "-")
    let counter = Array((attempt == 1 ? "" : "-\(attempt)").utf8)
    let (stem, ending) = parts(of: name)
    return BytePath([stem, marker, Array(stamp.utf8), counter, ending].joined())
  }

  private static let digits: ClosedRange<UInt8> = UInt8(ascii: "0")...UInt8(ascii: "9")
  private static let dot: UInt8 = UInt8(ascii: ".")

  private static func parts(of name: BytePath) -> (stem: [UInt8], ending: [UInt8]) {
    let bytes = name.bytes
    let split = bytes.dropFirst().suffix(32).lastIndex(of: dot) ?? bytes.count
    let ending = Array(bytes[split...])
    guard bytes.count + room > BytePath.maximumNameLength else {
      return (Array(bytes[..<split]), ending)
    }
    let tag = Array("~\(Fingerprint(bytes))".utf8)
    var length = BytePath.maximumNameLength - room - tag.count - ending.count
    while length > 0, UTF8.isContinuation(bytes[length]) { length -= 1 }
    return (bytes[..<length] + tag, ending)
  }
}
