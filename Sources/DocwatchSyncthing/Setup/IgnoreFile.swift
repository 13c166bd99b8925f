import DocwatchEngine
import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Docwatch's lines in a Syncthing folder's `.stignore`. The rest of the file is never changed.
struct IgnoreFile {
  private static let name: BytePath = ".stignore"
  /// `(?d)` lets Syncthing delete a folder in which one is left.
  private static let lines: [String] = [
    "// Added by `docwatch sync enable`", "(?d).docwatch-*.tmp",
  ]

  let path: BytePath

  init(inFolder folder: BytePath) {
    path = folder.appending(Self.name)
  }

  /// The nearest one at or above a container that has the lines.
  init?(around container: BytePath) {
    let folders = sequence(first: container) { $0.parent == $0 ? nil : $0.parent }
    guard let found = folders.map(IgnoreFile.init(inFolder:)).first(where: \.hasLines) else {
      return nil
    }
    self = found
  }

  var hasLines: Bool {
    let content = (try? path.contents(limit: 16 << 20)) ?? Data()
    return Self.split(content).contains { Self.index(of: $0) == Self.lines.count - 1 }
  }

  /// They go first, since the first pattern that matches decides.
  func addLines() throws {
    if hasLines { return }
    try SafeSave(path, origin: .app, sink: nil).run { content in
      let content = content ?? Data()
      let mark = content.starts(with: [0xEF, 0xBB, 0xBF]) ? 3 : 0
      return content.prefix(mark) + Data((Self.lines.joined(separator: "\n") + "\n").utf8)
        + content.dropFirst(mark)
    }
  }

  /// Removes the file too, if nothing else is in it.
  func removeLines() throws {
    try SafeSave(path, origin: .app, sink: nil).run { content in
      let content = content ?? Data()
      let mark = content.starts(with: [0xEF, 0xBB, 0xBF]) ? 3 : 0
      let others = Self.split(content.dropFirst(mark)).filter { Self.index(of: $0) == nil }
      return content.prefix(mark) + Data(others.joined(separator: [UInt8(ascii: "\n")]))
    }
    guard try path.linkTarget() == nil else { return }
    _ = try FileStorage(path: path, settings: FileStorage.Settings(sizeLimit: 16 << 20)).remove(
      ifHolding: Data())
  }

  private static func split(_ content: Data) -> [Data] {
    content.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
  }

  private static func index(of line: Data) -> Int? {
    lines.firstIndex {
      $0.utf8.elementsEqual(line.last == UInt8(ascii: "\r") ? line.dropLast() : line)
    }
  }
}
