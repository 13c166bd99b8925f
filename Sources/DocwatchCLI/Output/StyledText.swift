import DocwatchSystem

/// Text for people, and the only kind that a `Terminal` prints.
///
/// Literals stay as they are. Whatever is interpolated is made `printable` unless it is styled text
/// itself, so no name, key or message can bring an escape code to the terminal.
struct StyledText: ExpressibleByStringInterpolation {
  struct StringInterpolation: StringInterpolationProtocol {
    fileprivate var raw: String = ""

    init(literalCapacity: Int, interpolationCount: Int) {}

    mutating func appendLiteral(_ literal: String) { raw += literal }
    mutating func appendInterpolation(_ text: StyledText) { raw += text.raw }
    mutating func appendInterpolation(_ value: some CustomStringConvertible) {
      raw += value.description.printable
    }
  }

  enum Colour: Int {
    case bold = 1
    case faint = 2
    case inverse = 7
    case red = 31
    case green, yellow, blue
    case cyan = 36
  }

  /// With the escape codes of its colours.
  let raw: String

  init(stringLiteral literal: String) { raw = literal }
  init(stringInterpolation: StringInterpolation) { raw = stringInterpolation.raw }

  /// Text of several lines, such as help, whose line feeds and tabs stay.
  init(lines text: String) {
    let lines = text.split(separator: "\n", omittingEmptySubsequences: false).map { line in
      line.split(separator: "\t", omittingEmptySubsequences: false).map { String($0).printable }
        .joined(separator: "\t")
    }
    raw = lines.joined(separator: "\n")
  }

  init(_ parts: [StyledText], separator: StyledText = "") {
    raw = parts.map(\.raw).joined(separator: separator.raw)
  }

  /// One line for each row, with its label in a column.
  init(table rows: [(label: String, value: String)], width: Int) {
    self.init(rows.map { "\($0.label.padded(to: width))\($0.value)" }, separator: "\n")
  }

  func painted(_ colour: Colour) -> StyledText {
    "\u{1B}[\(colour.rawValue)m\(self)\u{1B}[0m"
  }
}
