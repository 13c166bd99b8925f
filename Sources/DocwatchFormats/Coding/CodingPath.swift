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

extension FormatError.Step {
  init(_ key: any CodingKey) {
    self = (key as? IndexKey).map { .index($0.index) } ?? .key(key.stringValue)
  }
}

extension FormatError {
  init(_ problem: String, at path: CodingPath) {
    self.init(problem, path: path.keys.map(Step.init))
  }

  /// Restates `error` with its place in `document`.
  init(_ error: DecodingError, in document: KeyedDocument) {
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
    let path = keys.map(Step.init)
    var node = document.resolved
    for step in path {
      let child: Node? =
        switch step {
        case .key(let key): node?.members?[key.utf8]
        case .index(let index): node?.elements?.dropFirst(index).first
        }
      guard let child else { break }
      node = child
    }
    self.init(problem, path: path, offset: node?.range.lowerBound ?? 0, in: document.text)
  }
}
