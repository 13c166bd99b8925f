import CLinux
import FoundationEssentials
import Glibc

/// An open file, folder or kernel object, closed with its last reference and never inherited.
package final class Descriptor: Sendable {
  package enum Purpose {
    case read, write, append, list
    /// Holds the inode at a path without opening it or following a last link.
    case pin
    /// Makes a new file for writing, and fails if the name is taken.
    case create(permissions: mode_t)
  }

  package let number: Int32

  package init(owning number: Int32) {
    self.number = number
  }

  /// Opening never blocks, whatever is at the path.
  package init(_ path: BytePath, in folder: Descriptor? = nil, to purpose: Purpose)
    throws(SystemError)
  {
    let (flags, permissions): (Int32, mode_t) =
      switch purpose {
      case .read: (O_RDONLY, 0)
      case .write: (O_RDWR, 0)
      case .append: (O_WRONLY | O_APPEND, 0)
      case .list: (O_RDONLY | O_DIRECTORY, 0)
      case .pin: (dw_path_only | O_NOFOLLOW, 0)
      case .create(let permissions): (O_WRONLY | O_CREAT | O_EXCL, permissions)
      }
    let allFlags = flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK
    // Opening a file fails with EAGAIN for the instant in which another reader holds a lease.
    var attempts = 0
    while true {
      do {
        number = try systemCall("open") {
          path.withCString { openat(folder?.number ?? AT_FDCWD, $0, allFlags, permissions) }
        }
        return
      } catch {
        attempts += 1
        guard error.number == EAGAIN, attempts < 200 else { throw error }
        Threads.sleep(for: .milliseconds(1))
      }
    }
  }

  deinit {
    close(number)
  }

  /// A path that leads to this very inode, whatever has been renamed.
  package var path: BytePath { "/proc/self/fd/\(number)" }

  package func status() throws(SystemError) -> FileStatus {
    try FileStatus(of: "", in: self)
  }

  /// Whether other machines or programs can write here without this kernel's knowledge.
  package var isRemote: Bool {
    var type: UInt32 = 0
    return dw_filesystem_type(number, &type) == 0 && Self.remoteTypes.contains(type)
  }

  private static let remoteTypes: Set<UInt32> = [
    0x6969,  // NFS
    0x517B, 0xFF53_4D42, 0xFE53_4D42,  // SMB, CIFS, SMB2
    0x6573_5546,  // FUSE, virtiofs
    0x0102_1997,  // 9p
    0x00C3_6400,  // Ceph
    0x5346_414F, 0x6B41_4653,  // AFS
    0x7375_7245,  // Coda
    0x0116_1970, 0x7461_636F,  // GFS2, OCFS2
    0x0BD0_0BD0, 0x4750_4653,  // Lustre, GPFS
    0x786F_4256,  // VirtualBox shared folders
  ]

  /// `count` bytes from an offset on, or fewer if the file ends before.
  package func read(upTo count: Int, at offset: Int = 0) throws(SystemError) -> Data {
    var data = Data(count: count)
    var done = 0
    while done < count {
      let got = try systemCall("read") {
        data.withUnsafeMutableBytes {
          pread(number, $0.baseAddress?.advanced(by: done), count - done, off_t(offset + done))
        }
      }
      if got == 0 { break }
      done += got
    }
    data.count = done
    return data
  }

  /// Writes all of `data`, at `offset` or else at the descriptor's position.
  package func write(_ data: Data, at offset: Int? = nil) throws(SystemError) {
    var done = 0
    while done < data.count {
      done += try systemCall("write") {
        data.withUnsafeBytes { bytes in
          let (start, count) = (bytes.baseAddress?.advanced(by: done), bytes.count - done)
          guard let offset else { return Glibc.write(number, start, count) }
          return pwrite(number, start, count, off_t(offset + done))
        }
      }
    }
  }

  package func truncate(to size: Int) throws(SystemError) {
    try systemCall("truncate") { ftruncate(number, off_t(size)) }
  }

  /// Makes the file this large, with room on the disk for all of it.
  package func allocate(_ size: Int) throws(SystemError) {
    let failure = posix_fallocate(number, 0, off_t(size))
    if failure != 0 { throw SystemError(failure) }
  }

  /// Waits until the content is on the disk, where the filesystem can promise that.
  package func synchronize() throws(SystemError) {
    do {
      try systemCall("fsync") { fsync(number) }
    } catch {
      if error.number != EINVAL { throw error }
    }
  }

  /// Waits until all that has been written to this filesystem is on the disk.
  package func synchronizeFilesystem() throws(SystemError) {
    try systemCall("syncfs") { dw_sync_filesystem(number) }
  }

  /// The names in a folder that has just been opened.
  package func names() throws(SystemError) -> [BytePath] {
    var names: [BytePath] = []
    try systemCall("list") {
      withUnsafeMutablePointer(to: &names) { names in
        dw_list(
          number,
          { name, length, names in
            let name = BytePath(UnsafeRawBufferPointer(start: name, count: length))
            names?.assumingMemoryBound(to: [BytePath].self).pointee.append(name)
          }, names)
      }
    }
    return names
  }
}
