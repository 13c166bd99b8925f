/// Shorter paths for one walk through a tree. The kernel looks up each name in a path, so by their full paths a thousand
/// nested folders would cost a million lookups. This keeps some of the folders on the way open.
///
/// A shortcut holds until the next is asked for. Ask in sorted order, and let go of it before opening files: it can hold 32 descriptors.
package final class PathShortcuts {
  /// How many bytes of a path lie between two open folders. A path that is shorter stays as it is.
  private static let stride: Int = 128

  /// Each lies within the one before.
  private var open: [(folder: BytePath, descriptor: Descriptor)] = []

  package init() {}

  package func shortcut(to path: BytePath) -> BytePath {
    while let last = open.last, path.relative(to: last.folder)?.isEmpty != false {
      open.removeLast()
    }
    while true {
      let rest = open.last.flatMap { path.relative(to: $0.folder) } ?? path
      guard let slash = rest.bytes.dropFirst(Self.stride).firstIndex(of: UInt8(ascii: "/")),
        case let folder = BytePath(rest.bytes[..<slash]),
        let descriptor = try? Descriptor(folder, in: open.last?.descriptor, to: .list)
      else { return open.last?.descriptor.path.appending(rest) ?? path }
      open.append((open.last?.folder.appending(folder) ?? folder, descriptor))
    }
  }
}
