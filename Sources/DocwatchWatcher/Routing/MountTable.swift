import DocwatchSystem

/// Notices mounts and unmounts. A mount hides what is watched below it, and inotify says nothing.
final class MountTable {
  private static let source: BytePath = "/proc/self/mountinfo"

  private let loop: EventLoop
  private let file: Descriptor
  /// The mount points by the number of their mount.
  private var mounts: [ArraySlice<UInt8>: BytePath] = [:]

  init(loop: EventLoop, onChange: @escaping @Sendable () -> Void) throws(SystemError) {
    self.loop = loop
    file = try Descriptor(Self.source, to: .read)
    _ = takeChanges()
    loop.when(file, has: .news, onChange)
  }

  deinit {
    loop.when(file, has: .news, nil)
  }

  /// Where something has been mounted or unmounted since the last call.
  func takeChanges() -> [BytePath] {
    guard let table = try? Self.source.contents(limit: .max, as: [UInt8].self) else { return [] }
    let before = mounts
    mounts = [:]
    for line in table.split(separator: UInt8(ascii: "\n")) {
      let fields = line.split(separator: UInt8(ascii: " "))
      if fields.count > 4 { mounts[fields[0]] = Self.unescaped(fields[4]) }
    }
    return Set(before.keys).union(mounts.keys).filter { before[$0] != mounts[$0] }
      .flatMap { [before[$0], mounts[$0]].compactMap { $0 } }
  }

  /// The kernel writes spaces, line ends and backslashes as `\` and three octal digits.
  private static func unescaped(_ field: ArraySlice<UInt8>) -> BytePath {
    let parts = field.split(separator: UInt8(ascii: "\\"), omittingEmptySubsequences: false)
    let escaped = parts.dropFirst().flatMap { part in
      [part.prefix(3).reduce(0) { $0 &* 8 &+ $1 & 7 }] + part.dropFirst(3)
    }
    return BytePath(parts[0] + escaped)
  }
}
