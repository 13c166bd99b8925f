import Foundation

/// What the simulated edits add and remove: a line of text, or a value or comment in JSON. Each has
/// a number of its own, and a file holds it as `L7`, so it can be followed through any merge.
struct Line: Hashable, Comparable, CustomStringConvertible {
  /// Occurs only in a file that is half written.
  static let halfWritten: Line = Line(number: 0)

  let number: Int

  var description: String { "L\(number)" }

  static func < (left: Line, right: Line) -> Bool { left.number < right.number }

  /// The lines in a file, in order.
  static func all(in bytes: some Sequence<UInt8>) -> [Line] {
    var lines: [Line] = []
    var number: Int?
    for byte in bytes {
      if let digits = number, byte >= 0x30, byte <= 0x39 {
        number = digits * 10 + Int(byte - 0x30)
        continue
      }
      if let number { lines.append(Line(number: number)) }
      number = byte == 0x4C ? 0 : nil
    }
    return lines + (number.map { [Line(number: $0)] } ?? [])
  }
}

/// Where a line stands in a JSON document. In text, each is just a line.
enum Role: Equatable {
  /// The value of a key that the app knows. A line that replaces another takes over its key.
  case entry(key: Int)
  case unknownKey
  case comment
}

extension SimulatedDisk.Inode {
  /// A byte that neither text nor JSON can hold.
  static let garbage: UInt8 = 0xFF

  var lines: [Line] { Line.all(in: content) }
  var hasGarbage: Bool { content.contains(Self.garbage) }
}
