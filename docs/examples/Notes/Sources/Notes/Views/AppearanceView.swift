import Docwatch

/// The app's preferences.
struct Settings: Preferences {
  var fontSize: Int = 12
  var isMonospaced: Bool = false
}

/// How the text looks.
struct AppearanceView: HostedView {
  struct Body {
    let fontSize: Int
    let isMonospaced: Bool
  }

  static let fontSizes: ClosedRange<Int> = 8...48

  @Preference(\Settings.fontSize) var fontSize: Int
  @Preference(\Settings.isMonospaced) var isMonospaced: Bool

  var body: Body {
    // The file can hold any number.
    let size = min(max(fontSize, Self.fontSizes.lowerBound), Self.fontSizes.upperBound)
    return Body(fontSize: size, isMonospaced: isMonospaced)
  }
}
