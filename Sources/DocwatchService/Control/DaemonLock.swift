import DocwatchSystem
import FoundationEssentials
import Glibc

/// `STATE/daemon.lock`: the one daemon of a state folder holds a lock on it, and has written the
/// path of its socket there. So clients find it whatever their own environment.
struct DaemonLock {
  let stateFolder: BytePath

  private var file: BytePath { stateFolder.appending("daemon.lock") }

  init(in stateFolder: BytePath) {
    self.stateFolder = stateFolder
  }

  /// The lock lasts while the descriptor is open. This process must not open the file again, since
  /// closing that would release it too.
  func take() throws(DocwatchError) -> (held: Descriptor, socket: BytePath) {
    do {
      try stateFolder.createFolders(permissions: 0o700)
      let held = try Descriptor(ownFile: file, appending: false)
      var request = Self.wholeFile
      guard fcntl(held.number, F_SETLK, &request) == 0 else {
        guard errno == EAGAIN || errno == EACCES else { throw SystemError(errno) }
        throw Refusal(
          .busy, "another one is running\(holder(of: held).map { " (process \($0))" } ?? "")")
      }
      let socket = socketPath
      try systemCall("truncate") { ftruncate(held.number, 0) }
      try held.write(Data(socket.bytes))
      return (held, socket)
    } catch {
      throw DocwatchError(cannot: "start a daemon for", stateFolder, error)
    }
  }

  /// The running daemon. Its process is 0 if it is in another namespace.
  var daemon: (process: pid_t, socket: BytePath)? {
    guard let lock = try? Descriptor(file, to: .read), let process = holder(of: lock),
      let socket = try? lock.read(upTo: BytePath.maximumLength)
    else { return nil }
    return (process, BytePath(socket))
  }

  private var socketPath: BytePath {
    guard let runtime = BytePath(environment: "XDG_RUNTIME_DIR"), runtime.isAbsolute,
      runtime.withCString({ access($0, W_OK | X_OK) }) == 0
    else { return stateFolder.appending("daemon.sock") }
    return runtime.appending("docwatch/\(Fingerprint(stateFolder.canonical().bytes)).sock")
  }

  private func holder(of lock: Descriptor) -> pid_t? {
    var request = Self.wholeFile
    return fcntl(lock.number, F_GETLK, &request) == 0 && request.l_type != F_UNLCK
      ? request.l_pid : nil
  }

  private static var wholeFile: flock {
    var request = flock()
    request.l_type = Int16(F_WRLCK)
    return request
  }
}

extension Descriptor {
  /// Opens a file for writing. A new one is for its owner alone.
  convenience init(ownFile path: BytePath, appending: Bool) throws(SystemError) {
    let flags = O_RDWR | O_CREAT | O_CLOEXEC | (appending ? O_APPEND : 0)
    self.init(owning: try systemCall("open") { path.withCString { open($0, flags, 0o600) } })
  }
}
