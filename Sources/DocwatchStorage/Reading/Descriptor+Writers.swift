import CLinux
import DocwatchSystem
import Glibc

/// Whether some program has a file open for writing.
package enum WriterPresence: Sendable {
  case absent, present
  /// The file belongs to another user, or lies on a filesystem without leases.
  case unknown
}

extension Descriptor {
  /// Asks by taking a read lease, which the kernel refuses while the file has a writer. The lease
  /// is released at once, because it makes other programs' non-blocking opens fail.
  package var writer: WriterPresence {
    // NFS and SMB refuse a lease for reasons of their own, and know of local writers only.
    isRemote ? .unknown : localWriter
  }

  /// `writer`, for a file that is known not to be remote.
  package var localWriter: WriterPresence {
    do {
      try systemCall("lease") { dw_lease(number, F_RDLCK) }
      dw_lease(number, F_UNLCK)
      return .absent
    } catch {
      return error.number == EAGAIN ? .present : .unknown
    }
  }

  /// Whether the processes that can be seen writing to this file all do so with `O_APPEND`. Any
  /// other writer would write over bytes that were appended behind its back.
  var writersOnlyAppend: Bool {
    let flags = writersFlags
    return !flags.isEmpty && flags.allSatisfy { $0 & O_APPEND != 0 }
  }

  /// The open flags of each descriptor for writing to this file, in the processes that this user
  /// may inspect. The search takes milliseconds.
  var writersFlags: [Int32] {
    guard let identity = try? status().identity else { return [] }
    let processes = (try? Descriptor("/proc", to: .list).names()) ?? []
    var found: [Int32] = []
    for process in processes where Int(process.text) != nil {
      guard let table = try? Descriptor("/proc/\(process)/fd", to: .list) else { continue }
      for entry in (try? table.names()) ?? [] {
        // The link's own mode tells the access, which spares a look at every file being read.
        guard let link = try? FileStatus(of: entry, in: table), link.permissions & 0o200 != 0,
          (try? FileStatus(of: entry, in: table, followLinks: true))?.identity == identity,
          let flags = Self.openFlags(described: "/proc/\(process)/fdinfo/\(entry)")
        else { continue }
        found.append(flags)
      }
    }
    return found
  }

  private static func openFlags(described path: BytePath) -> Int32? {
    guard let text = try? path.contents(limit: 65536) else { return nil }
    let words = String(decoding: text, as: UTF8.self).split(whereSeparator: \.isWhitespace)
    return words.drop { $0 != "flags:" }.dropFirst().first.flatMap { Int32($0, radix: 8) }
  }
}
