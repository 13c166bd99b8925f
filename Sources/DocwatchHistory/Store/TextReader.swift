import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

/// Reads many versions of a file in turn, as text. Neighbouring contents are built on the same ones, so it
/// keeps the last chain, and most reads take one step. It must not outlast a change to the contents.
package struct TextReader {
  package enum Reading {
    case text([UInt8])
    case binary, damaged
  }

  /// Larger contents are read afresh, as their chain would take many times their size.
  private static let largestKept: Int = 4 << 20

  private let transaction: HistoryTransaction
  /// From the content that stands alone to the one that was read last.
  private var chain: [(id: Int, content: Data)] = []

  package init(_ transaction: HistoryTransaction) {
    self.transaction = transaction
  }

  /// `content` is a content's id.
  package mutating func read(_ content: Int) throws -> Reading {
    let bytes: Data?
    do {
      bytes = try self.content(content)
    } catch let refusal as Refusal where refusal.code == .damaged {
      bytes = nil
    }
    guard let bytes else { return .damaged }
    return FileDiff.text(of: [UInt8](bytes)).map(Reading.text) ?? .binary
  }

  private mutating func content(_ id: Int) throws -> Data? {
    var missing: [Int] = []
    var next: Int? = id
    while let link = next, !chain.contains(where: { $0.id == link }) {
      // A base is always the older, so damage cannot make a circle.
      let found = try transaction.database.rows(
        "SELECT iif(base < id, base, NULL), size FROM contents WHERE id = ?", link
      ) { (base: $0.optionalInt(0), size: $0.int(1)) }
      guard let found = found.first else { return nil }
      guard found.size <= Self.largestKept else { return try transaction.intactContent(id: id) }
      missing.append(link)
      next = found.base
    }
    chain.removeSubrange((chain.firstIndex { $0.id == next }.map { $0 + 1 } ?? 0)...)
    for link in missing.reversed() {
      var content = Data()
      let hash = try transaction.expand(
        link, against: chain.last?.content ?? Data(), into: &content)
      guard ContentHash(of: content).bytes == hash else { return nil }
      chain.append((link, content))
    }
    return chain.last?.content
  }
}
