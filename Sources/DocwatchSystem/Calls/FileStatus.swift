import CLinux
import Glibc

/// What the kernel records about a file.
package struct FileStatus: Sendable {
  package enum Kind: String, Sendable {
    case file, folder, link, socket, device
    case fifo = "FIFO"
  }

  private let raw: dw_status

  package init(of path: BytePath, in folder: Descriptor? = nil, followLinks: Bool = false)
    throws(SystemError)
  {
    var raw = dw_status()
    try systemCall("stat") {
      path.withCString { dw_stat(folder?.number ?? AT_FDCWD, $0, followLinks, &raw) }
    }
    self.raw = raw
  }

  package var kind: Kind {
    switch raw.mode & S_IFMT {
    case S_IFREG: .file
    case S_IFDIR: .folder
    case S_IFLNK: .link
    case S_IFIFO: .fifo
    case S_IFSOCK: .socket
    default: .device
    }
  }

  /// Tells files apart. The birth time is part of it because inode numbers are reused at once.
  package var identity: Fingerprint {
    Fingerprint(words: raw.device, raw.inode, UInt64(bitPattern: raw.born))
  }

  /// The same after a restart too, which can give a disk another device number.
  package var lastingIdentity: Fingerprint {
    Fingerprint(words: raw.inode, UInt64(bitPattern: raw.born))
  }

  /// When the inode was made; nil where the filesystem does not record that.
  package var born: Timestamp? { raw.born == 0 ? nil : Timestamp(nanoseconds: Int(raw.born)) }

  package var device: UInt64 { raw.device }
  package var size: Int { Int(clamping: raw.size) }
  package var linkCount: Int { Int(raw.links) }
  package var isMountPoint: Bool { raw.is_mount }
  package var permissions: mode_t { raw.mode & 0o7777 }
  package var owner: uid_t { raw.owner }
  package var group: gid_t { raw.group }

  package var stamp: FileStamp {
    FileStamp(
      identity: identity, size: size, modified: Timestamp(nanoseconds: Int(raw.modified)),
      changed: Timestamp(nanoseconds: Int(raw.changed)))
  }

  /// Throws unless this is of the `expected` kind.
  package func require(_ expected: Kind) throws(Refusal) {
    if kind != expected { throw Refusal(.wrongKind, "it is a \(kind.rawValue), not a \(expected)") }
  }
}

/// The facts of a file that move when it is written.
package struct FileStamp: Equatable, Sendable {
  /// A file's times come from a clock that lags by up to one tick of the kernel.
  package static let clockLag: Duration = .milliseconds(10)

  package var identity: Fingerprint
  package var size: Int
  package var modified: Timestamp
  /// The status-change time, which no program can put back.
  package var changed: Timestamp

  package init(identity: Fingerprint, size: Int, modified: Timestamp, changed: Timestamp) {
    self.identity = identity
    self.size = size
    self.modified = modified
    self.changed = changed
  }

  /// Differs after any write. Without the status-change time it stays the same through `chmod`.
  package func digest(countingStatus: Bool = true) -> Int {
    func word(_ number: Int) -> UInt64 { UInt64(truncatingIfNeeded: number) }
    let status = countingStatus ? changed.nanoseconds : 0
    return Fingerprint(words: identity.value, word(size), word(modified.nanoseconds), word(status))
      .stored
  }

  /// How long ago the file changed by this machine's clock, or how far ahead that time lies.
  package var age: Duration {
    let age = Timestamp.now - changed
    return max(age, .zero - age)
  }
}
