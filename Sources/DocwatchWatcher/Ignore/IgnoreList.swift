import DocwatchSystem

/// The rules that hold in one folder: the watcher's own, and those of the ignore files there and in the
/// folders above. Paths are relative to the watched folder.
struct IgnoreList: Sendable {
  /// Where an ignore file lies, seen from the watched folder.
  enum Place {
    case inside(BytePath)
    /// In a folder above, from which this path leads to the watched one.
    case above(BytePath)
  }

  private struct File {
    let place: Place
    let patterns: PatternList

    func ignores(_ path: BytePath, isFolder: Bool) -> Bool? {
      switch place {
      case .inside(let folder):
        let rest = folder.isEmpty ? path : BytePath(path.bytes.dropFirst(folder.bytes.count + 1))
        return patterns.ignores(rest, isFolder: isFolder)
      case .above(let way): return patterns.ignores(way.appending(path), isFolder: isFolder)
      }
    }
  }

  /// The names of the ignore files that are followed.
  let fileNames: [BytePath]
  /// If set, everything else is ignored, whatever the rules say.
  private let scope: [Glob]?
  private let defaults: PatternList
  private let patterns: PatternList
  /// Both from the nearest to the farthest.
  private var ownFiles: [File] = []
  private var gitFiles: [File] = []

  init(_ rules: IgnoreRules) {
    fileNames =
      (rules.usesIgnoreFile ? [IgnoreFiles.ownName] : [])
      + (rules.usesGitignore ? [IgnoreFiles.gitName] : [])
    scope = rules.scope
    defaults = PatternList(rules.usesDefaults ? [IgnoreRules.defaults.utf8] : [])
    patterns = PatternList(rules.patterns.map(\.utf8))
  }

  /// The rules for a folder in this one.
  func adding(_ files: IgnoreFiles, at place: Place) -> IgnoreList {
    var list = self
    // As for git, the rules of one repository end where another begins.
    if files.gitExcludes != nil { list.gitFiles = [] }
    let own = PatternList([files.contents[IgnoreFiles.ownName]].compactMap { $0 })
    let git = PatternList(
      [files.gitExcludes, files.contents[IgnoreFiles.gitName]].compactMap { $0 })
    if !own.isEmpty { list.ownFiles.insert(File(place: place, patterns: own), at: 0) }
    if !git.isEmpty { list.gitFiles.insert(File(place: place, patterns: git), at: 0) }
    return list
  }

  /// Judges a name in this folder alone: the caller does not descend into an ignored folder. An ignore
  /// file is watched whatever the rules say of it.
  func ignores(_ path: BytePath, isFolder: Bool) -> Bool {
    rulesOut(path, isFolder: isFolder) && (isFolder || !fileNames.contains(path.name))
  }

  private func rulesOut(_ path: BytePath, isFolder: Bool) -> Bool {
    let isInScope = scope?.contains {
      isFolder ? $0.reaches(into: path.bytes) : $0.matches(path: path.bytes)
    }
    if isInScope == false { return true }
    func verdict(of files: [File]) -> Bool? {
      for file in files {
        if let verdict = file.ignores(path, isFolder: isFolder) { return verdict }
      }
      return nil
    }
    // A `!*/` in a `.gitignore` is not meant to bring in `.git`, so it does not undo the defaults.
    return patterns.ignores(path, isFolder: isFolder) ?? verdict(of: ownFiles)
      ?? (defaults.ignores(path, isFolder: isFolder) == true || verdict(of: gitFiles) == true)
  }
}
