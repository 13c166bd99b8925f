import DocwatchFormats
import DocwatchHistory
import DocwatchSystem

extension Option {
  static let format: Option = Option(
    name: "--format", argument: .one("FORMAT"),
    summary: "The kind of file, such as json or toml (default: by its name)")
}

extension Invocation {
  /// What `--format` says, or else the file's container and name.
  func syntax(of path: BytePath) throws -> FileSyntax {
    guard let name = self[.format] else {
      let path = try path.absolute()
      let record = Places.state.flatMap { try? ContainerRecord.governing(path, in: $0) }
      return FileSyntax(of: path, in: record?.isStored == true ? record?.root : nil)
    }
    guard let syntax = FileSyntax(named: name.text) else {
      let names = FileSyntax.Kind.allCases.map(\.rawValue).joined(separator: ", ")
      throw UsageError("There is no format '\(name)'. These are: \(names).", in: command)
    }
    return syntax
  }
}
