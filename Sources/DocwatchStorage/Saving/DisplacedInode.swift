import DocwatchSystem
import FoundationEssentials

/// A real file that a save has displaced.
///
/// A writer can be between finding the old file and opening it, where no lease shows it. So the
/// file stays open for a while after its name is gone, and what arrives late can still be read.
final class DisplacedInode: DisplacedFile {
  /// How many may stay open in the process, so that a large batch does not use up descriptors.
  private static let lingeringLimit: Int = 256
  private static let lingering: Guarded<Int> = Guarded(0)

  private var place: (name: BytePath, folder: SharedFolder)?
  private var file: Descriptor?
  private var isLingering: Bool = false
  private let sizeLimit: Int

  init(named name: BytePath, in folder: SharedFolder, of document: LockedDiskFile) {
    place = (name, folder)
    sizeLimit = document.settings.sizeLimit
  }

  init(unnamed file: Descriptor, of document: LockedDiskFile) {
    self.file = file
    sizeLimit = document.settings.sizeLimit
  }

  deinit {
    if isLingering { Self.lingering.withLock { $0 -= 1 } }
  }

  func read() throws -> Reading {
    if file == nil, let place {
      try FileStatus(of: place.name, in: place.folder.descriptor).require(.file)
      file = try Descriptor(place.name, in: place.folder.descriptor, to: .read)
    }
    guard let file else { throw Refusal(.notFound, "it is gone") }
    return try file.readWhole(limit: sizeLimit).reading
  }

  func unlink() throws -> Bool {
    if let place { try place.folder.remove(place.name) }
    place = nil
    if isLingering { return true }
    isLingering = Self.lingering.withLock { count in
      guard count < Self.lingeringLimit else { return false }
      count += 1
      return true
    }
    return isLingering
  }

  func keepAsConflict(in locked: any LockedFile) throws -> BytePath {
    if let place, let locked = locked as? LockedDiskFile {
      return try locked.keepConflict(renaming: place.name, in: place.folder)
    }
    return try locked.keepConflict(try file.map { try $0.read(upTo: $0.status().size) } ?? Data())
  }
}
