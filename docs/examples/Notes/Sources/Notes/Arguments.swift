import Docwatch

/// The command line.
struct Arguments {
  static let usage: String = """
    Usage: notes [--save-delay SECONDS] [FOLDER]

    Edits the *.md files of FOLDER, by default ~/.local/share/Notes/Documents.

      --save-delay SECONDS  Save this long after typing, from 0 to 3600. Leaving or closing the
                            window always saves at once.
    """

  private(set) var folder: String?
  private(set) var options: ContainerOptions = ContainerOptions()
  private(set) var wantsHelp: Bool = false

  init(_ words: ArraySlice<String>) throws(StartError) {
    var words = words
    while let word = words.popFirst() {
      switch word {
      case "-h", "--help":
        wantsHelp = true
      case "--save-delay":
        guard let seconds = words.popFirst().flatMap(Double.init), (0...3600).contains(seconds)
        else { throw StartError("--save-delay takes a number of seconds from 0 to 3600.") }
        options.debounce = .seconds(seconds)
        options.maximumDelay = max(options.maximumDelay, options.debounce)
      case _ where folder == nil && !word.hasPrefix("-"):
        folder = word
      default:
        throw StartError("Unexpected argument '\(word)'.\n\n\(Self.usage)")
      }
    }
  }
}
