import DocwatchSystem
import FoundationEssentials

/// What a large file holds if it has only been added to, as a log is: a content that history has, and the bytes after
/// that. It is found in one pass through the file, and only those bytes are kept in memory.
package struct AppendedContent: Sendable {
  /// A content in history that the file may begin with.
  package struct Base: Sendable {
    let hash: ContentHash
    let size: Int
    /// That of the content which is to be stored.
    let generation: Int
  }

  /// A smaller file is simply read whole.
  package static let smallestFile: Int = 128 << 10
  /// An earlier base than the newest version is not used if more than this has come after it.
  private static let longestTail: Int = 4 << 20
  private static let pieceSize: Int = 64 << 10

  let base: Base
  let tail: Data
  private let running: RunningHash

  var hash: ContentHash { running.value }
  package var size: Int { base.size + tail.count }

  /// The content that follows this one, if that is in history and these bytes come after it.
  package func adding(_ bytes: Data) -> AppendedContent {
    var running = running
    running.add(bytes)
    return AppendedContent(
      base: Base(hash: hash, size: size, generation: base.generation + 1), tail: bytes,
      running: running)
  }
}

extension AppendedContent {
  /// `bases` are from `HistoryTransaction.bases(forAppendingTo:)`. Nil unless the file's first `size` bytes begin with the
  /// first of them.
  package init?(readingFrom file: Descriptor, size: Int, bases all: [Base]) throws {
    guard let newest = all.first, newest.size <= size else { return nil }
    let bases =
      [newest]
      + all.dropFirst().filter { $0.size < newest.size && size - $0.size <= Self.longestTail }
    let start = bases.map(\.size).min() ?? size
    var running = RunningHash()
    for offset in stride(from: 0, to: start, by: Self.pieceSize) {
      running.add(try file.read(upTo: min(Self.pieceSize, start - offset), at: offset))
    }
    var rest = try file.read(upTo: size - start, at: start)
    guard rest.count == size - start else { return nil }
    var found: (base: Base, tail: Data)?
    for base in bases.sorted(by: { $0.size < $1.size }) {
      let piece = rest.dropLast(size - base.size)
      running.add(piece)
      rest = rest.dropFirst(piece.count)
      if running.value == base.hash {
        found = found ?? (base, rest)
      } else if base.hash == newest.hash {
        return nil
      }
    }
    running.add(rest)
    guard let found else { return nil }
    self.init(base: found.base, tail: found.tail, running: running)
  }
}
