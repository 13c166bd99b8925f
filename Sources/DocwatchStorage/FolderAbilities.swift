import DocwatchSystem
import FoundationEssentials

/// What a folder's filesystem can do of all that the guarantees rest on, found by trying.
package struct FolderAbilities {
  package let isLocal: Bool
  package let exchanges: Bool
  package let showsWriters: Bool

  package init(of path: BytePath) throws {
    let folder = try SharedFolder.at(path)
    let files = try (0..<2).map { _ in try TemporaryFile(Data(), for: "", in: folder, like: nil) }
    isLocal = !folder.descriptor.isRemote
    exchanges = (try? folder.exchange(files[0].name.name, files[1].name.name)) != nil
    showsWriters =
      try Descriptor(files[0].name.name, in: folder.descriptor, to: .read).writer != .unknown
    withExtendedLifetime(files) {}
  }
}
