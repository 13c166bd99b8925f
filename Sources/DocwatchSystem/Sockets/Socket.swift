import CLinux
import FoundationEssentials
import Glibc

/// A Unix stream socket that never blocks and never raises SIGPIPE.
struct Socket: Sendable {
  let descriptor: Descriptor

  /// Replaces any socket that is there. Only its owner can connect. Also returns the identity of
  /// the file that it has made.
  static func listening(at path: BytePath) throws -> (socket: Socket, file: Fingerprint) {
    // Between `bind` and `listen` a socket refuses calls, and a caller would take it for one left
    // by a dead process and remove it. So it gets its real name only once it listens.
    let unready = path.parent.appending(".\(UInt32.random(in: 0...UInt32.max))")
    let socket = try Socket()
    try systemCall("fchmod") { fchmod(socket.descriptor.number, 0o600) }
    try address(of: unready) { address, length in
      try systemCall("bind") { bind(socket.descriptor.number, address, length) }
    }
    try systemCall("listen") { listen(socket.descriptor.number, SOMAXCONN) }
    let file = try FileStatus(of: unready).identity
    try systemCall("rename") {
      unready.withCString { old in path.withCString { rename(old, $0) } }
    }
    return (socket, file)
  }

  /// Nil if nobody listens there.
  static func connected(to path: BytePath) throws -> Socket? {
    let socket = try Socket()
    do {
      try address(of: path) { address, length in
        try systemCall("connect") { connect(socket.descriptor.number, address, length) }
      }
    } catch let error as SystemError where error.isAbsent || error.number == ECONNREFUSED {
      return nil
    }
    guard socket.peer?.isSameUser == true else {
      throw Refusal(.permissionDenied, "another user listens there")
    }
    return socket
  }

  private init() throws(SystemError) {
    let type = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue | SOCK_NONBLOCK.rawValue)
    descriptor = Descriptor(owning: try systemCall("socket") { socket(AF_UNIX, type, 0) })
  }

  init(acceptedFrom listener: Socket) throws(SystemError) {
    descriptor = Descriptor(
      owning: try systemCall("accept") { dw_accept(listener.descriptor.number) })
  }

  var peer: (process: Int32, isSameUser: Bool)? {
    var (process, user): (pid_t, uid_t) = (0, 0)
    return dw_peer(descriptor.number, &process, &user) == 0 ? (process, user == geteuid()) : nil
  }

  /// What has arrived, which may be nothing; nil at the end.
  func receive() -> [UInt8]? {
    var buffer = [UInt8](repeating: 0, count: 16384)
    do {
      let count = try systemCall("recv") { recv(descriptor.number, &buffer, buffer.count, 0) }
      return count == 0 ? nil : Array(buffer[..<count])
    } catch {
      return error.number == EAGAIN ? [] : nil
    }
  }

  /// Sends what there is room for, and takes that off. Returns false if the peer has gone.
  func send(_ bytes: inout ArraySlice<UInt8>) -> Bool {
    do {
      while !bytes.isEmpty {
        bytes.removeFirst(
          try systemCall("send") {
            bytes.withUnsafeBytes {
              Glibc.send(descriptor.number, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL))
            }
          })
      }
      return true
    } catch {
      return error.number == EAGAIN
    }
  }

  /// Returns false if the deadline comes first.
  func wait(toSend: Bool, until deadline: Instant) -> Bool {
    var request = pollfd(
      fd: descriptor.number, events: Int16(toSend ? POLLOUT : POLLIN), revents: 0)
    let ready = try? systemCall("poll") {
      var timeout = timespec(clamping: deadline - .now)
      return dw_poll(&request, 1, &timeout)
    }
    return ready == 1
  }

  /// An address has room for 107 bytes, so it names the folder by a descriptor.
  private static func address(
    of path: BytePath, _ use: (UnsafePointer<sockaddr>, socklen_t) throws -> Void
  ) throws {
    let folder = try Descriptor(path.parent, to: .list)
    var address = sockaddr_un()
    address.sun_family = sa_family_t(AF_UNIX)
    let bytes = (path.bytes.count < 100 ? path : folder.path.appending(path.name)).bytes
    guard bytes.count < 108 else { throw SystemError.pathTooLong }
    withUnsafeMutableBytes(of: &address.sun_path) { $0.copyBytes(from: bytes) }
    try withUnsafePointer(to: &address) {
      try $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
        try use($0, socklen_t(MemoryLayout<sockaddr_un>.size))
      }
    }
    withExtendedLifetime(folder) {}
  }
}
