import DocwatchSystem
import FoundationEssentials
import Glibc

/// An edit that could not be saved, in a file of the state folder.
///
///     docwatch-unsaved 1 PATH-LENGTH BASE-LENGTH CONTENT-LENGTH\n
///
/// The three follow with nothing between them. `1` is the format's version. BASE-LENGTH is `-` if
/// the document had no file. The process that deals with the edit holds a `flock` on it.
final class UnsavedFile: UnsavedEdit {
  private static let signature: String = "docwatch-unsaved"
  private static let version: String = "1"

  let content: Data
  let base: Data?
  private let path: BytePath
  private let lock: Descriptor

  init(_ content: Data, base: Data?, of document: BytePath, in folder: BytePath) throws {
    self.content = content
    self.base = base
    let lengths = [document.bytes.count, base?.count, content.count].map { $0?.description ?? "-" }
    let header = ([Self.signature, Self.version] + lengths).joined(separator: " ") + "\n"
    let bytes = Data(header.utf8) + Data(document.bytes) + (base ?? Data()) + content

    try folder.createFolders(permissions: 0o700)
    let shared = try SharedFolder.at(folder)
    let temporary = try TemporaryFile(
      bytes, for: document.name, in: shared, like: nil, permissions: 0o600)
    lock = try Descriptor(temporary.name.name, in: shared.descriptor, to: .read)
    flock(lock.number, LOCK_EX | LOCK_NB)
    // The names sort by age, also within a second.
    let name: BytePath = "\(Timestamp.now.nanoseconds)-\(UInt32.random(in: 0...UInt32.max)).edit"
    guard try temporary.move(toFree: name) else { throw SystemError(EEXIST) }
    try shared.synchronize()
    path = folder.appending(name)
  }

  /// Nil if another process has it.
  private init?(claiming path: BytePath) throws {
    self.path = path
    lock = try Descriptor.openFile(path, in: nil)
    if flock(lock.number, LOCK_EX | LOCK_NB) != 0, errno == EWOULDBLOCK { return nil }
    let status = try lock.status()
    if status.linkCount == 0 { return nil }
    let bytes = try lock.read(upTo: status.size)
    let (fields, rest) = Self.header(of: bytes)
    if fields.count > 1, fields[0] == Self.signature, fields[1] != Self.version {
      throw Refusal(.undecodable, "a later release of Docwatch wrote it")
    }
    let lengths = fields.dropFirst(2).compactMap { $0 == "-" ? 0 : UInt32($0).map(Int.init) }
    guard fields.first == Self.signature, lengths.count == 3,
      lengths.reduce(0, +) == rest.count
    else { throw Refusal(.undecodable, "it is damaged") }
    content = Data(bytes.suffix(lengths[2]))
    base = fields[3] == "-" ? nil : Data(bytes.dropLast(lengths[2]).suffix(lengths[1]))
  }

  deinit {
    release()
  }

  func release() {
    flock(lock.number, LOCK_UN)
  }

  /// A file that cannot be read is reported and left as it is.
  static func claimAll(in folder: BytePath, warn: (any Error) -> Void) -> [UnsavedFile] {
    let names = (try? Descriptor(folder, to: .list).names()) ?? []
    return names.filter { $0.text.hasSuffix(".edit") }.sorted().compactMap { name in
      do {
        return try unlessAbsent { try UnsavedFile(claiming: folder.appending(name)) } ?? nil
      } catch {
        warn(DocwatchError(cannot: "read the unsaved edit", folder.appending(name), error))
        return nil
      }
    }
  }

  /// The paths of the documents that have an edit in a state folder, read from the files' heads.
  static func documents(in stateFolder: BytePath) -> [BytePath] {
    stateFolder.appending("unsaved").entries.flatMap(\.entries).compactMap { path in
      guard path.text.hasSuffix(".edit"),
        let head = try? Descriptor.openFile(path, in: nil).read(upTo: 200 + BytePath.maximumLength)
      else { return nil }
      let (fields, rest) = header(of: head)
      guard fields.starts(with: [signature, version]), fields.count > 2,
        let length = UInt16(fields[2])
      else { return nil }
      return BytePath(rest.prefix(Int(length)))
    }
  }

  private static func header(of bytes: Data) -> (fields: [String], rest: Data) {
    let line = bytes.prefix(200).prefix { $0 != UInt8(ascii: "\n") }
    let fields = String(decoding: line, as: UTF8.self).split(separator: " ").map(String.init)
    return (fields, bytes.dropFirst(line.count + 1))
  }

  func remove() throws {
    try path.remove()
    path.parent.removeIfEmptyFolder()
  }
}
