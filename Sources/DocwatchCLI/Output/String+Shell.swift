extension String {
  /// As one word for bash or zsh.
  var shellQuoted: String { "'\(replacing("'", with: #"'\''"#))'" }

  /// In quotes only if a shell needs them.
  var asShellWord: String {
    !isEmpty && allSatisfy { $0.isLetter || $0.isNumber || "-_./=:,+@%".contains($0) }
      ? self : shellQuoted
  }
}
