import DocwatchSystem
import FoundationEssentials

/// What the ignore files of one folder hold.
package struct IgnoreFiles: Equatable, Sendable {
  package static let ownName: BytePath = ".docwatchignore"
  package static let gitName: BytePath = ".gitignore"
  static let repositoryName: BytePath = ".git"
  private static let maximumSize: Int = 1 << 20

  /// By name, of those that are there.
  var contents: [BytePath: Data] = [:]
  /// `.git/info/exclude`; nil unless git's rules are followed and this is the top of a repository.
  private(set) var gitExcludes: Data?

  /// Reads those of the `names` that are in the folder. What cannot be read stays as it was, and so
  /// does what is absent unless `forgettingAbsent`: that may be a step in an editor's save.
  /// Returns the failures.
  @discardableResult
  mutating func read(_ names: [BytePath], in folder: BytePath, forgettingAbsent: Bool = false)
    -> [DocwatchError]
  {
    if names.contains(Self.gitName) {
      let repository = folder.appending(Self.repositoryName)
      gitExcludes = (try? FileStatus(of: repository)).map { _ in
        (try? Self.content(at: repository.appending("info/exclude"))) ?? Data()
      }
    }
    return names.compactMap { name in
      do {
        let content = try Self.content(at: folder.appending(name))
        if content != nil || forgettingAbsent { contents[name] = content }
        return nil
      } catch {
        return DocwatchError(cannot: "read", folder.appending(name), error)
      }
    }
  }

  /// The content of a file of rules; nil if there is none.
  package static func content(at path: BytePath) throws -> Data? {
    func read() throws -> Data { try path.contents(limit: maximumSize) }
    return try unlessAbsent {
      try FileStatus(of: path, followLinks: true).require(.file)
      // Without a private table it is read all the same. Otherwise the files that it names, which
      // may be secrets, would be reported and recorded.
      return try withPrivateDescriptors(read) ?? read()
    }
  }
}
