import FoundationEssentials
import Glibc

extension BytePath {
  /// The most links that the kernel follows in one path.
  package static let maximumLinks: Int = 40

  /// The value of an environment variable, unless it is unset or empty.
  package init?(environment name: String) {
    guard let value = getenv(name), value.pointee != 0 else { return nil }
    self.init(cString: value)
  }

  /// Without the program's own name.
  package static var processArguments: [BytePath] {
    (1..<max(1, Int(CommandLine.argc))).compactMap { index in
      CommandLine.unsafeArgv[index].map { BytePath(cString: $0) }
    }
  }

  package init(cString: UnsafePointer<CChar>) {
    self.init(UnsafeRawBufferPointer(start: cString, count: strlen(cString)))
  }

  /// The path from the root, with links left as they are.
  package func absolute() throws -> BytePath {
    if isEmpty { throw Refusal(.invalidPath, "the path is empty") }
    if bytes.contains(0) { throw Refusal(.invalidPath, "the path holds a NUL character") }
    return components.reduce(isAbsolute ? "/" : try BytePath(".").resolved()) { $0.appending($1) }
  }

  /// The path without links or `..`, as far as it exists.
  package func canonical() -> BytePath {
    (try? resolved()) ?? (parent == self ? self : parent.canonical().appending(name))
  }

  private func resolved() throws(SystemError) -> BytePath {
    guard let found = withCString({ realpath($0, nil) }) else { throw SystemError(errno) }
    defer { free(found) }
    return BytePath(cString: found)
  }

  /// What the link at this path holds, or nil if there is no link.
  package func linkTarget() throws(SystemError) -> BytePath? {
    var buffer = [CChar](repeating: 0, count: Self.maximumLength + 1)
    do {
      try systemCall("readlink") { withCString { readlink($0, &buffer, Self.maximumLength) } }
      return BytePath(cString: buffer)
    } catch {
      if error.number == EINVAL || error.isAbsent { return nil }
      throw error
    }
  }

  /// Where a write to this path would land, even if nothing is there yet.
  package func followingLinks() throws(SystemError) -> BytePath {
    var path = self
    for _ in 0...Self.maximumLinks {
      guard let target = try path.linkTarget() else { return path }
      path = path.parent.appending(target)
    }
    throw SystemError(ELOOP)
  }

  /// Makes this folder and those above it, durably.
  package func createFolders(permissions: mode_t) throws {
    if try unlessAbsent({ try FileStatus(of: self, followLinks: true) }) != nil { return }
    let target = try followingLinks()
    try target.parent.createFolders(permissions: permissions)
    do {
      try systemCall("mkdir") { target.withCString { mkdir($0, permissions) } }
    } catch {
      if error.number != EEXIST { throw error }
    }
    try Descriptor(target.parent, to: .list).synchronize()
  }

  /// The content of a file whose size need not be known, such as a pipe or one under `/proc`.
  package func contents<Bytes: RangeReplaceableCollection<UInt8>>(
    limit: Int, as type: Bytes.Type = Data.self
  ) throws -> Bytes {
    let file = Descriptor(
      owning: try systemCall("open") { withCString { open($0, O_RDONLY | O_CLOEXEC) } })
    if try file.status().size > limit { throw Refusal.tooLarge(limit: limit) }
    return try file.readToEnd(limit: limit, as: type)
  }
}

extension Descriptor {
  /// Reads from the descriptor's position on, and may block.
  package func readToEnd<Bytes: RangeReplaceableCollection<UInt8>>(
    limit: Int, as type: Bytes.Type = Data.self
  ) throws -> Bytes {
    var data = Bytes()
    data.reserveCapacity(min(try status().size, limit))
    var buffer = [UInt8](repeating: 0, count: 65536)
    while true {
      let count = try systemCall("read") { Glibc.read(number, &buffer, buffer.count) }
      if count == 0 { return data }
      data.append(contentsOf: buffer[..<count])
      if data.count > limit { throw Refusal.tooLarge(limit: limit) }
    }
  }
}
