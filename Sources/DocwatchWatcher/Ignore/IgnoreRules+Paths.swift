import DocwatchSystem
import FoundationEssentials

extension IgnoreRules {
  /// Leaves out one folder, given by its path within the watched one.
  package mutating func exclude(_ folder: BytePath) {
    let escaped = folder.text.unicodeScalars.map { $0 == "/" || !$0.isASCII ? "\($0)" : "\\\($0)" }
    patterns.append("/" + escaped.joined() + "/")
  }

  /// Tells which files within `folder` a watcher would report, by the rules there now.
  package func filter(in folder: BytePath) -> (BytePath) -> Bool {
    let file = folder.appending(Self.fileName)
    let isFile = usesIgnoreFile && (try? FileStatus(of: file, followLinks: true))?.kind == .file
    let content = isFile ? try? file.contents(limit: Self.maximumFileSize) : nil
    let list = list(withFile: content ?? Data())
    return { path in
      let folders = sequence(first: path.parent) { $0.parent }.prefix { !$0.isEmpty }
      return !list.ignores(path, isFolder: false)
        && !folders.contains { list.ignores($0, isFolder: true) }
    }
  }
}
