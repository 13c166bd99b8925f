import DocwatchSystem
import FoundationEssentials

/// New content, durable under a temporary name. It is removed unless it is moved or handed over.
final class TemporaryFile {
  let folder: SharedFolder
  private(set) var name: TemporaryName
  private(set) var identity: Fingerprint = Fingerprint(words: 0)
  private var isOurs: Bool = false

  /// - Parameters:
  ///   - content: The bytes.
  ///   - document: The name of the document that this is for.
  ///   - folder: Where to put it.
  ///   - model: The file whose mode, owner and attributes to take.
  ///   - permissions: The mode without a model; nil leaves it to the umask.
  convenience init(
    _ content: Data, for document: BytePath, in folder: SharedFolder, like model: Descriptor?,
    permissions: UInt32? = nil
  ) throws {
    // Until it has its own permissions, nobody else may open it.
    try self.init(
      for: document, in: folder, permissions: model != nil || permissions != nil ? 0o600 : 0o666
    ) { file in
      try file.write(content)
      if let model {
        try file.copyMetadata(from: model)
      } else if let permissions {
        try file.setPermissions(permissions)
      }
      try file.synchronize()
    }
  }

  /// For a caller that makes it durable in its own way. `fill` gets the empty file.
  init(
    for document: BytePath, in folder: SharedFolder, permissions: UInt32,
    fill: (Descriptor) throws -> Void
  ) throws {
    self.folder = folder
    name = TemporaryName(document: document, owner: folder.owner)
    let file = try Descriptor(
      name.name, in: folder.descriptor, to: .create(permissions: permissions))
    isOurs = true
    identity = try file.status().identity
    try fill(file)
  }

  deinit {
    if isOurs { try? folder.remove(name.name) }
  }

  func enter(_ stage: TemporaryName.Stage) throws {
    var next = name
    next.stage = stage
    try folder.rename(name.name, over: next.name)
    name = next
  }

  /// Returns false if the name is taken.
  func move(toFree destination: BytePath) throws -> Bool {
    if try folder.rename(name.name, toFree: destination) { isOurs = false }
    return !isOurs
  }

  /// Leaves whatever now has the temporary name where it is.
  func handOver() {
    isOurs = false
  }
}
