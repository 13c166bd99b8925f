import DocwatchHistory
import FoundationEssentials

/// Finds the contents for one merge, in history or among those that other devices have supplied, and keeps track of
/// what has to be asked for.
final class ContentSearch {
  /// How many contents one merge asks for at a time.
  private static let mostWants: Int = 16

  private let history: Archive
  private let graph: Graph
  private lazy var known: Set<ContentHash?> = Set(graph.nodes.keys.map(\.hash))
  /// Each other Docwatch device's record, if it has one.
  private let answers: [Record?]
  private var missing: [ContentHash] = []
  /// Those that were looked for and are not in history, whether or not they have been supplied.
  private(set) var notInHistory: Set<ContentHash> = []

  init(in history: Archive, and answers: [Record?], for graph: Graph) {
    (self.history, self.answers, self.graph) = (history, answers, graph)
  }

  /// The archive for the merge to use.
  var archive: Archive {
    var archive = history
    archive.content = content
    return archive
  }

  /// The first of the missing contents that another device may still supply.
  var wants: [ContentHash] {
    Array(missing.filter { !isRefused($0) }.prefix(Self.mostWants))
  }

  /// For a content that nobody has supplied: whether all have answered.
  private func isRefused(_ hash: ContentHash) -> Bool {
    answers.allSatisfy { answer in
      answer.map { $0.at == nil || $0.supplies.contains { $0.hash == hash } } ?? false
    }
  }

  private func content(_ hash: ContentHash) -> Data? {
    if let content = history.content(hash) { return content }
    // Inference looks up the latest candidates first, and can have a thousand.
    guard notInHistory.contains(hash) || notInHistory.count < Record.wantLimit, known.contains(hash)
    else { return nil }
    notInHistory.insert(hash)
    let supplied = answers.flatMap { $0?.supplies ?? [] }.lazy.filter { $0.hash == hash }
      .compactMap(\.content).first { ContentHash(of: $0) == hash }
    if supplied == nil { missing.add([hash]) }
    return supplied
  }
}
