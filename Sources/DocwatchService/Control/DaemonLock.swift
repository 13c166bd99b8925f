import DocwatchSystem
import FoundationEssentials
import Glibc

/// `STATE/daemon.lock`: the one daemon of a state folder holds a lock on it, and has written the
/// path of its socket there. So clients find it whatever their own environment.
struct DaemonLock {
  /// The lock in the daemon's hands. It lasts as long as this value. The process must not open the
  /// file again, since closing that would release the lock too.
  struct Held {
    let path: BytePath
    fileprivate let descriptor: Descriptor

    /// False once the file has been deleted, moved or replaced. Another daemon can then start.
    var isInPlace: Bool {
      guard let found = try? FileStatus(of: path, followLinks: true) else { return false }
      return found.identity == (try? descriptor.status())?.identity
    }

    /// Tells clients where the daemon listens.
    func publish(socket: BytePath) throws(SystemError) {
      try descriptor.truncate(to: 0)
      try descriptor.write(Data(socket.bytes), at: 0)
    }
  }

  let stateFolder: BytePath

  private var file: BytePath { stateFolder.appending("daemon.lock") }

  init(in stateFolder: BytePath) {
    self.stateFolder = stateFolder
  }

  func take() throws(DocwatchError) -> Held {
    do {
      try stateFolder.createFolders(permissions: 0o700)
      let held = try Descriptor(ownFile: file, appending: false)
      var request = Self.wholeFile
      guard fcntl(held.number, F_SETLK, &request) == 0 else {
        guard errno == EAGAIN || errno == EACCES else { throw SystemError(errno) }
        throw Refusal(
          .busy, "another one is running\(holder(of: held).map { " (process \($0))" } ?? "")")
      }
      // The last daemon's socket is no place to look for this one.
      try held.truncate(to: 0)
      return Held(path: file, descriptor: held)
    } catch {
      throw DocwatchError(cannot: "start a daemon for", stateFolder, error)
    }
  }

  /// The running daemon. Its process is 0 if it is in another namespace, and its socket is empty
  /// until it listens.
  var daemon: (process: pid_t, socket: BytePath)? {
    guard let lock = try? Descriptor(file, to: .read), let process = holder(of: lock),
      let socket = try? lock.read(upTo: BytePath.maximumLength)
    else { return nil }
    return (process, BytePath(socket))
  }

  /// Where a daemon should listen now. The runtime folder is deleted when its user logs out.
  func chooseSocket() -> BytePath {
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
