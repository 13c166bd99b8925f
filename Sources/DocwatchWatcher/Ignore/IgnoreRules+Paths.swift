import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

extension IgnoreRules {
  /// Leaves out one folder, given by its path within the watched one.
  package mutating func exclude(_ folder: BytePath) {
    let escaped = folder.text.unicodeScalars.map { $0 == "/" || !$0.isASCII ? "\($0)" : "\\\($0)" }
    patterns.append("/" + escaped.joined() + "/")
  }

  /// Tells which files within `root` a watcher would report, by the rules there now. A conflict copy
  /// holds what its document held, so it is left out with that.
  ///
  /// `changed` are ignore files, by relative path, to be taken as holding something else.
  package func filter(in root: BytePath, assuming changed: [BytePath: Data] = [:])
    -> (BytePath) -> Bool
  {
    let outermost = self.list(above: root)
    // Nil for an ignored folder.
    var lists: [BytePath: IgnoreList?] = [:]
    func list(in folder: BytePath) -> IgnoreList? {
      if let known = lists[folder] { return known }
      let outer = folder.isEmpty ? outermost : list(in: folder.parent)
      var found: IgnoreList?
      if let outer, folder.isEmpty || !outer.ignores(folder, isFolder: true) {
        var files = IgnoreFiles()
        files.read(outer.fileNames, in: root.appending(folder))
        for name in outer.fileNames {
          if let content = changed[folder.appending(name)] { files.contents[name] = content }
        }
        found = outer.adding(files, at: .inside(folder))
      }
      lists[folder] = found
      return found
    }
    return { path in
      guard !path.isAbsolute, let list = list(in: path.parent) else { return false }
      let documents = sequence(first: root.appending(path)) { copy in
        ConflictName.key(ofAnyCopy: copy.name).map { _ in ConflictName.document(of: copy) }
      }
      return !documents.contains { list.ignores(path.parent.appending($0.name), isFolder: false) }
    }
  }

  /// The rules that reach a watched folder from outside: Docwatch's up to `top`, and git's up to the top
  /// of the repository. Rules that leave out the folder itself are dropped, as it has been asked for.
  func list(above root: BytePath) -> IgnoreList {
    let bare = IgnoreList(self)
    guard top != nil || usesGitignore else { return bare }
    let root = root.canonical()
    let folders = [root] + root.folders
    let repository = folders.first {
      (try? FileStatus(of: $0.appending(IgnoreFiles.repositoryName))) != nil
    }
    var found: [(folder: BytePath, files: IgnoreFiles)] = []
    for (folder, next) in zip(folders.dropFirst(), folders).reversed() {
      let names = bare.fileNames.filter { name in
        (name == IgnoreFiles.gitName ? repository ?? top : top).map(folder.isWithin) == true
      }
      var files = IgnoreFiles()
      files.read(names, in: folder)
      found.append((folder, files))
      if Self.list(bare, with: found, for: folder).ignores(next.name, isFolder: true) { found = [] }
    }
    return Self.list(bare, with: found, for: root)
  }

  private static func list(
    _ bare: IgnoreList, with outer: [(folder: BytePath, files: IgnoreFiles)], for folder: BytePath
  ) -> IgnoreList {
    outer.reduce(bare) { $0.adding($1.files, at: .above(folder.relative(to: $1.folder) ?? "")) }
  }
}
