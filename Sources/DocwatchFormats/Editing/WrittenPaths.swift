/// Finds the values that a type has understood in the file that they came from. Their paths differ in
/// a set, and in an array of which the type has skipped some elements. For one thread.
final class WrittenPaths {
  private let written: Node
  private let understood: Node
  private lazy var positions: [PathStep: (understood: Int, written: Int)] = Dictionary(
    written.positions(understoodAs: understood).map { (understood.step(at: $0.understood), $0) }
  ) { _, last in last }
  private var children: [PathStep: WrittenPaths] = [:]

  init(of written: Node, understoodAs understood: Node) {
    self.written = written
    self.understood = understood
  }

  /// `path` leads to a value in `understood`.
  func find(_ path: some Collection<PathStep>) -> (path: [PathStep], value: Node)? {
    guard let step = path.first else { return ([], written) }
    guard let (index, position) = positions[step] else { return nil }
    let child =
      children[step]
      ?? WrittenPaths(
        of: written.entry(at: position).value, understoodAs: understood.entry(at: index).value)
    children[step] = child
    return child.find(Array(path.dropFirst())).map { ([written.step(at: position)] + $0, $1) }
  }
}
