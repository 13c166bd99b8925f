extension Unicode.Scalar {
  /// Whether a terminal would act on it rather than show it: a control character, or one that
  /// breaks the line or turns the direction of the text.
  package var isUnsafeToPrint: Bool {
    switch value {
    case 0..<0x20, 0x7F...0x9F, 0x2028...0x202E, 0x2066...0x2069: true
    default: false
    }
  }
}

extension String {
  /// The text on one line that is safe to print, with `\n` for a line feed and `\u{1b}` for an
  /// escape code. All output for people passes through here. Doing so twice changes nothing more.
  package var printable: String {
    guard unicodeScalars.contains(where: \.isUnsafeToPrint) else { return self }
    var shown = ""
    for scalar in unicodeScalars {
      switch scalar {
      case "\t": shown += "\\t"
      case "\n": shown += "\\n"
      case "\r": shown += "\\r"
      case _ where scalar.isUnsafeToPrint: shown += "\\u{\(String(scalar.value, radix: 16))}"
      default: shown.unicodeScalars.append(scalar)
      }
    }
    return shown
  }
}
