import DocwatchEngine
import DocwatchService
import DocwatchStorage
import DocwatchSystem
import DocwatchWorkspace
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

  /// They go first, since the first pattern that matches decides. Only `#escape=` must come before every pattern,
  /// or Syncthing 2 stops the folder.
  func addLines() throws {
    try change { mark, rest in
      var lines = Self.split(rest)
      let escape = lines.firstIndex { $0.starts(with: "#escape".utf8) }
      if let own = lines.lastIndex(where: { Self.index(of: $0) == Self.lines.count - 1 }),
        own > escape ?? -1
      {
        return mark + rest
      }
      lines.removeAll { Self.index(of: $0) != nil }
      let place = lines.firstIndex { $0.starts(with: "#escape".utf8) }.map { $0 + 1 } ?? 0
      lines.insert(contentsOf: Self.lines.map { Data($0.utf8) }, at: place)
      return mark + Data(lines.joined(separator: [UInt8(ascii: "\n")]))
    }
  }

  /// Removes the file too, if nothing else is in it.
  func removeLines() throws {
    try change { mark, rest in
      let others = Self.split(rest).filter { Self.index(of: $0) == nil }
      return mark + Data(others.joined(separator: [UInt8(ascii: "\n")]))
    }
    guard try path.linkTarget() == nil else { return }
    _ = try DiskStore().remove(path, ifHolding: Data())
  }

  /// `edit` gets the file's byte-order mark, if it has one, and what follows that.
  private func change(_ edit: @escaping (_ mark: Data, _ rest: Data) -> Data) throws {
    let result = try FileEditor(DiskStore(), warn: Log.warn).save(path, as: .app, undo: .ifRecorded)
    {
      let content = $0 ?? Data()
      let mark = content.starts(with: [0xEF, 0xBB, 0xBF]) ? 3 : 0
      return edit(content.prefix(mark), content.dropFirst(mark))
    }
    for copy in result.copies { Log.write("warning: Another edit of \(path) is kept as \(copy).") }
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
