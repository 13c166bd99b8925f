/// What a shell should offer for a value, going by how help shows it.
enum Completion: String {
  case nothing, files, folders
  /// A command line of its own.
  case program

  fileprivate init(label: String) {
    let words = label.split { !$0.isUppercase }
    if words == ["DIR"] {
      self = .folders
    } else {
      self =
        words.contains { ["DIR", "FILE", "PATH", "BASE", "CMD", "OLD"].contains($0) }
        ? .files : .nothing
    }
  }
}

extension Option {
  /// Nil if it takes no value.
  var completion: Completion? {
    if case .rest = argument { .program } else { label.map(Completion.init(label:)) }
  }
}

extension Command {
  /// For the operands other than a verb.
  var completion: Completion { Completion(label: operands) }
}
