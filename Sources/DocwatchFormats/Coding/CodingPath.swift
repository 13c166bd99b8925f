/// The keys that lead to a value, as a list that a deeper value extends without copying it.
indirect enum CodingPath {
  case root
  case step(any CodingKey, after: CodingPath, depth: Int)

  var depth: Int {
    if case .step(_, _, let depth) = self { depth } else { 0 }
  }

  var keys: [any CodingKey] {
    var keys: [any CodingKey] = []
    var rest = self
    while case .step(let key, let parent, _) = rest {
      keys.append(key)
      rest = parent
    }
    return keys.reversed()
  }

  func appending(_ key: any CodingKey) -> CodingPath {
    .step(key, after: self, depth: depth + 1)
  }
}

/// A position in an array.
struct IndexKey: CodingKey {
  let index: Int

  init(_ index: Int) { self.index = index }
  init(intValue: Int) { index = intValue }
  init?(stringValue: String) { nil }

  var intValue: Int? { index }
  var stringValue: String { "Index \(index)" }
}

/// The key under which a class keeps what its superclass encodes.
enum SuperKey: CodingKey {
  case `super`
}

extension FormatError {
  /// Restates `error`, with the keys as the file spells them.
  init(_ error: DecodingError, spelling: CodingOptions.Keys) {
    var (problem, keys) = ("The value is not valid", [any CodingKey]())
    switch error {
    case .keyNotFound(let key, let context):
      (problem, keys) = ("A required key is missing from the object", context.codingPath + [key])
    case .typeMismatch(_, let context), .valueNotFound(_, let context), .dataCorrupted(let context):
      keys = context.codingPath
      // The standard library's message for an unknown raw value quotes that value.
      problem =
        context.debugDescription.hasPrefix("Cannot initialize")
        ? "The value is not one of those allowed" : context.debugDescription
      if problem.last == "." { problem.removeLast() }
    @unknown default:
      break
    }
    self.init(problem, path: KeyNames(spelling).path(of: keys))
  }
}
