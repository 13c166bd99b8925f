import DocwatchSystem
import FoundationEssentials

extension IgnoreRules {
  /// Leaves out one folder, given by its path within the watched one.
  package mutating func exclude(_ folder: BytePath) {
    let escaped = folder.text.unicodeScalars.map { $0 == "/" || !$0.isASCII ? "\($0)" : "\\\($0)" }
    patterns.append("/" + escaped.joined() + "/")
  }

  /// The content of a `.docwatchignore`; empty if there is none.
  package static func readFile(at path: BytePath) throws -> Data {
    func read() throws -> Data { try path.contents(limit: maximumFileSize) }
    let content = try unlessAbsent {
      try FileStatus(of: path, followLinks: true).require(.file)
      // Without a private table it is read all the same. Otherwise the files that it names, which
      // may be secrets, would be reported and recorded.
      return try withPrivateDescriptors(read) ?? read()
    }
    return content ?? Data()
  }

  /// Tells which files within `folder` a watcher would report, by the rules there now.
  package func filter(in folder: BytePath) -> (BytePath) -> Bool {
    let file = folder.appending(Self.fileName)
    let content = usesIgnoreFile ? try? Self.readFile(at: file) : nil
    let list = list(withFile: content ?? Data())
    return { path in
      let folders = sequence(first: path.parent) { $0.parent }.prefix { !$0.isEmpty }
      return !list.ignores(path, isFolder: false)
        && !folders.contains { list.ignores($0, isFolder: true) }
    }
  }
}
