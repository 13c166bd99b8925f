import DocwatchStorage
import DocwatchSystem

/// Where one layer of a configuration comes from.
package enum LayerSource: Sendable {
  case file(BytePath)
  /// The files in a folder whose names end in this extension, in the order of their names.
  case folder(BytePath, extension: String)
  case variables([String: String], prefix: String)

  /// Hidden files, editors' backups and conflict copies are no layers.
  package func includes(_ name: BytePath) -> Bool {
    guard case .folder(_, let wanted) = self, !name.text.hasPrefix("."),
      ConflictName.key(ofAnyCopy: name) == nil
    else { return false }
    let ending = name.fileExtension
    return ending == wanted && !name.text.hasSuffix("~")
      || Set([ending, wanted]) == ["yaml", "yml"]
  }

  func absolute() throws -> LayerSource {
    switch self {
    case .file(let path): .file(try path.absolute())
    case .folder(let folder, let ending): .folder(try folder.absolute(), extension: ending)
    case .variables: self
    }
  }

  /// The files that it names now, whether or not they lead anywhere.
  func paths() throws(DocwatchError) -> [BytePath] {
    switch self {
    case .file(let path): return [path]
    case .variables: return []
    case .folder(let folder, _):
      do {
        let names = try unlessAbsent { try Descriptor(folder, to: .list).names() }
        return (names ?? []).filter(includes).sorted().map(folder.appending)
      } catch {
        throw DocwatchError(cannot: "list", folder, error)
      }
    }
  }
}

extension BytePath {
  /// What follows the last dot in its name; empty if there is no dot.
  package var fileExtension: String {
    String(name.text.split(separator: ".", omittingEmptySubsequences: false).dropFirst().last ?? "")
  }
}
