extension CodingOptions {
  /// How the names of fields and of enum cases with values are spelled in the file. The keys of a
  /// dictionary are data, and stay as they are.
  public struct Keys: Equatable, Sendable {
    /// A name of more words is not looked for in all its capitalisations.
    private static let mostWords: Int = 8

    private let separator: String?
    private var isUppercase: Bool = false

    /// `maxConnections`.
    public static let asDeclared: Keys = Keys(separator: nil)
    /// `max_connections`.
    public static let snakeCase: Keys = Keys(separator: "_")
    /// `max-connections`.
    public static let kebabCase: Keys = Keys(separator: "-")
    /// `MAX_CONNECTIONS`, as is usual in `.env`.
    public static let upperSnakeCase: Keys = Keys(separator: "_", isUppercase: true)

    /// A capital starts a word. In a run of them only the first and the last can: `baseURLPath` is
    /// `base`, `URL` and `Path`.
    func spelling(of name: String) -> String {
      guard let separator else { return name }
      let letters = Array(name)
      var spelled = ""
      for (index, letter) in letters.enumerated() {
        if letter.isUppercase, index > 0, case let before = letters[index - 1],
          before.isLetter || before.isNumber,
          !before.isUppercase || letters.dropFirst(index + 1).first?.isLowercase == true
        {
          spelled += separator
        }
        spelled.append(letter)
      }
      return isUppercase ? spelled.uppercased() : spelled.lowercased()
    }

    /// The names that a type may have declared for a key of these words in lower case: for `user` and
    /// `id`, `userId`, `userID`, `user_id` and so on.
    static func declarations(of words: [String]) -> [String] {
      let joined = ["_", "-"].map { words.joined(separator: $0) }
      guard let first = words.first, words.count <= mostWords else { return joined }
      let camelCased = words.dropFirst().reduce([first, first.uppercased()]) { starts, word in
        let forms = [word.prefix(1).uppercased() + word.dropFirst(), word.uppercased()]
        return starts.flatMap { start in forms.map { start + $0 } }
      }
      return camelCased + joined + [joined[0].uppercased()]
    }
  }
}

extension StringProtocol {
  /// The parts between underscores, dashes and the like, in lower case.
  var lowercaseWords: [String] { split { !$0.isLetter && !$0.isNumber }.map { $0.lowercased() } }
}
