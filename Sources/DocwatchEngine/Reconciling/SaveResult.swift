import DocwatchSystem

/// What a save did.
package enum SaveResult: Equatable, Sendable {
  /// Nothing had to be written.
  case unchanged
  /// The file holds exactly what was to be saved.
  case written
  /// Another program wrote at the same time, and the file holds the merge of the two.
  case merged
  /// Not all of another program's edit is in the file. These copies have it.
  case conflicted(copies: [BytePath])

  package var copies: [BytePath] { if case .conflicted(let copies) = self { copies } else { [] } }

  /// Takes in a later step of the same save. Of two results, the one listed later stands.
  package mutating func add(_ step: SaveResult) {
    switch (self, step) {
    case (_, .conflicted(let more)): self = .conflicted(copies: copies + more)
    case (.unchanged, _), (.written, .merged): self = step
    default: break
    }
  }
}
