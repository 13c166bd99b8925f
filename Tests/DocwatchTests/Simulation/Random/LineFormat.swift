import Docwatch
import Foundation

/// How a list of lines is a document of one format, to the app and to other programs.
protocol LineFormat: SendableMetatype {
  associatedtype Value: Equatable & Sendable
  associatedtype Format: DocumentFormat<Value>

  static var format: Format { get }
  static var empty: Value { get }
  /// Text keeps an order and can be appended to. JSON has comments and unknown keys instead.
  static var isText: Bool { get }

  static func lines(of value: Value) -> [Line]
  static func value(of lines: [Line], role: (Line) -> Role) -> Value
  /// The file as another program writes it.
  static func content(of lines: [Line], role: (Line) -> Role) -> Data
  /// Whether a file holds nothing but its lines, each in its role. It does not use Docwatch's reader.
  static func isWellFormed(_ content: Data, role: (Line) -> Role) -> Bool
}

enum TextLines: LineFormat {
  static let format: TextFormat = TextFormat()
  static let empty: String = ""
  static let isText: Bool = true

  static func lines(of value: String) -> [Line] { Line.all(in: value.utf8) }

  static func value(of lines: [Line], role: (Line) -> Role) -> String {
    lines.map { "\($0)\n" }.joined()
  }

  static func content(of lines: [Line], role: (Line) -> Role) -> Data {
    Data(value(of: lines, role: role).utf8)
  }

  static func isWellFormed(_ content: Data, role: (Line) -> Role) -> Bool {
    content == self.content(of: Line.all(in: content), role: role)
  }
}

/// A document like this one, of which the app's type knows only `entries`:
///
///     {
///       // L5
///       "u6": "L6",
///       "entries": {
///         "k1": "L4"
///       }
///     }
enum JSONLines: LineFormat {
  struct Value: Codable, Equatable, Sendable {
    var entries: [String: String] = [:]
  }

  static let format: JSONFormat<Value> = JSONFormat()
  static let empty: Value = Value()
  static let isText: Bool = false

  static func lines(of value: Value) -> [Line] {
    Line.all(in: value.entries.values.joined().utf8).sorted()
  }

  static func value(of lines: [Line], role: (Line) -> Role) -> Value {
    var value = Value()
    for line in lines {
      if case .entry(let key) = role(line) { value.entries["k\(key)"] = "\(line)" }
    }
    return value
  }

  static func content(of lines: [Line], role: (Line) -> Role) -> Data {
    var head = "{\n"
    var entries: [String] = []
    for line in lines {
      switch role(line) {
      case .comment: head += "  // \(line)\n"
      case .unknownKey: head += "  \"u\(line.number)\": \"\(line)\",\n"
      case .entry(let key): entries.append("    \"k\(key)\": \"\(line)\"")
      }
    }
    let object = entries.isEmpty ? "{}" : "{\n" + entries.joined(separator: ",\n") + "\n  }"
    return Data((head + "  \"entries\": \(object)\n}\n").utf8)
  }

  static func isWellFormed(_ content: Data, role: (Line) -> Role) -> Bool {
    let lines = Line.all(in: content)
    let entries = value(of: lines, role: role).entries
    var expected: [String: Any] = ["entries": entries]
    for line in lines where role(line) == .unknownKey { expected["u\(line.number)"] = "\(line)" }
    // A key that occurs twice has two lines, and one place in a dictionary.
    let valueCount = lines.count { role($0) != .comment }
    let strict = String(decoding: content, as: UTF8.self).split(separator: "\n")
      .map { $0.prefix { $0 != "/" } }.joined()
    guard valueCount == entries.count + expected.count - 1,
      let parsed = try? JSONSerialization.jsonObject(with: Data(strict.utf8))
    else { return false }
    let texts = [parsed, expected].map {
      try? JSONSerialization.data(withJSONObject: $0, options: .sortedKeys)
    }
    return texts[0] != nil && texts[0] == texts[1]
  }
}
