import DocwatchHistory
import DocwatchMerge
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// Two versions beside each other. A long diff comes in pages.
extension Views {
  private struct Diff: Encodable {
    enum Kind: String, Encodable {
      case text, image, binary
      /// History has not kept a content.
      case missing
    }

    let old: VersionJSON?
    let new: VersionJSON
    var kind: Kind = .missing
    /// Whether the two have the same bytes. Texts can differ without a hunk, in line ends or encoding.
    let isSame: Bool
    var hunkCount: Int = 0
    var added: Int = 0
    var removed: Int = 0
    var blocks: [Block] = []
    /// Where the next page starts, if there is one.
    var next: Int?
  }

  private struct Block: Encodable {
    /// Nil where nothing has changed.
    var hunk: Int?
    /// How many unchanged lines are left out here.
    var skipped: Int?
    /// The numbers of its first lines, from one.
    let oldStart: Int
    let newStart: Int
    /// Each line in pieces that are unchanged and changed by turns. Unchanged lines are only among the new.
    var old: [[String]] = []
    var new: [[String]] = []
  }

  /// What a page is filled up to, and the longest piece of a line and the most pieces that are shown.
  private static let page: (lines: Int, bytes: Int) = (1000, 256 << 10)
  private static let line: (bytes: Int, pieces: Int) = (10_000, 999)
  /// SVG can hold scripts, and is shown as text.
  private static let imageTypes: [(offset: Int, mark: [UInt8], type: String)] = [
    (0, [0x89] + "PNG".utf8, "image/png"), (0, [0xFF, 0xD8, 0xFF], "image/jpeg"),
    (0, Array("GIF8".utf8), "image/gif"),
    (8, Array("WEBPVP8".utf8), "image/webp"), (4, Array("ftypavif".utf8), "image/avif"),
  ]

  func diff() throws -> Response {
    let (old, new) = (try number("from").map(workspace.version(inFolder:)), try version("to"))
    let present = [old, new].compactMap { $0?.size == nil ? nil : $0 }
    for version in present { try workspace.requireInside(version) }
    var diff = Diff(old: old.map(describe), new: describe(new), isSame: old?.hash == new.hash)
    guard present.allSatisfy(\.hasContent) else { return try Response(json: diff) }
    guard let lines = try workspace.compare(old, new) else {
      diff.kind =
        try present.allSatisfy { Self.imageType(of: try workspace.content(of: $0)) != nil }
        ? .image : .binary
      return try Response(json: diff)
    }
    diff.kind = .text
    diff.hunkCount = lines.changes.count
    for change in lines.changes {
      diff.added += change.new.count
      diff.removed += change.old.count
    }
    let stretches = lines.stretches(context: query["whole"] == "1" ? nil : 3)
    var room = Self.page
    for (index, stretch) in stretches.enumerated().dropFirst(try number("start") ?? 0) {
      guard room.lines > 0, room.bytes > 0 else {
        diff.next = index
        break
      }
      let block = Self.block(for: stretch, of: lines)
      diff.blocks.append(block)
      room.lines -= block.old.count + block.new.count
      room.bytes -= (block.old + block.new).joined().reduce(0) { $0 + $1.utf8.count + 50 }
    }
    return try Response(json: diff)
  }

  func image() throws -> Response {
    let version = try version("of")
    try workspace.requireInside(version)
    let content = try workspace.content(of: version)
    guard let type = Self.imageType(of: content) else {
      return Response(refusing: 415, "That is no image.")
    }
    return Response(type: type, body: [UInt8](content))
  }

  private static func imageType(of content: Data) -> String? {
    imageTypes.first { content.dropFirst($0.offset).starts(with: $0.mark) }?.type
  }

  private static func block(for stretch: LineComparison.Stretch, of lines: LineComparison) -> Block
  {
    func shown(_ pieces: [LineComparison.Line]) -> [String] {
      let rest =
        pieces.count > line.pieces
        ? [pieces[line.pieces...].joined().shortened(to: line.bytes)] : []
      return pieces.prefix(line.pieces).map { $0.shortened(to: line.bytes) } + rest
    }
    var block = Block(
      oldStart: stretch.lines.old.lowerBound + 1, newStart: stretch.lines.new.lowerBound + 1)
    switch stretch.kind {
    case .skipped: block.skipped = stretch.lines.new.count
    case .unchanged: block.new = lines.new[stretch.lines.new].map { shown([$0]) }
    case .changed(let hunk):
      let marked = lines.markingWords(in: stretch.lines)
      (block.hunk, block.old, block.new) = (hunk, marked.old.map(shown), marked.new.map(shown))
    }
    return block
  }
}
