import DocwatchSystem
import DocwatchWatcher
import Glibc

/// The two files by which clients find the daemon: its lock file and its socket. It watches both,
/// since anyone can delete them.
///
/// - `rm daemon.lock`, or `rm -rf` of the state folder: a second daemon could now start, so this
///   one ends at once.
/// - `rm daemon.sock`: nobody could reach this daemon or start another, so it listens again.
///
/// Confined to the event loop, which makes it `Sendable`.
final class DaemonEndpoint: @unchecked Sendable {
  /// How long a lost socket is left missing. `rm -rf` of the state folder may remove the socket
  /// before the lock file, and would fail on a folder in which a new socket has appeared.
  private static let settleTime: Duration = .milliseconds(250)

  private let lock: DaemonLock
  private let held: DaemonLock.Held
  private let context: WatchContext
  private let server: LineServer
  private var lockWatch: FileWatch?
  private var socketWatch: FileWatch?
  private var listenAgainAlarm: Alarm?

  private var loop: EventLoop { context.hub.loop }

  /// Not for the event loop.
  init(
    at socket: BytePath, lock: DaemonLock, held: DaemonLock.Held,
    handler: @escaping LineServer.Handler
  ) throws(DocwatchError) {
    self.lock = lock
    self.held = held
    do {
      context = try WatchContext(options: WatchOptions(), warn: Log.warn)
      server = try LineServer(at: socket, loop: context.hub.loop, handler: handler)
      try held.publish(socket: socket)
    } catch {
      throw DocwatchError(cannot: "listen on", socket, error)
    }
    loop.performAndWait { [self] in
      lockWatch = FileWatch(held.path, context: context) { [self] _ in endIfLockIsLost() }
      watchSocket(at: socket)
    }
  }

  /// Closes all connections and removes the socket. The lock file is still watched.
  func stopListening() {
    loop.assertIsCurrent()
    socketWatch.take()?.stop()
    listenAgainAlarm.take().map(loop.cancel)
    server.stop()
  }

  private func watchSocket(at path: BytePath) {
    socketWatch?.stop()
    socketWatch = FileWatch(path, context: context) { [self] _ in checkBothFiles() }
    // Either may have gone before it was watched.
    checkBothFiles()
  }

  private func checkBothFiles() {
    endIfLockIsLost()
    guard !server.isReachable, listenAgainAlarm == nil else { return }
    listenAgainAlarm = loop.schedule(at: loop.now + Self.settleTime) { [self] in
      listenAgainAlarm = nil
      // First, because the socket at the path may be that of a daemon which has taken over.
      endIfLockIsLost()
      if !server.isReachable { listenAgain() }
    }
  }

  private func listenAgain() {
    let socket = lock.chooseSocket()
    do {
      try server.listen(at: socket)
      try held.publish(socket: socket)
    } catch {
      end(because: "its socket is gone. \(DocwatchError(cannot: "listen on", socket, error))")
    }
    Log.write("The socket was deleted or replaced; listening again, on \(socket)")
    watchSocket(at: socket)
  }

  private func endIfLockIsLost() {
    if !held.isInPlace { end(because: "\(held.path) was deleted or replaced") }
  }

  /// Records nothing more, since that would bring back a state folder that someone is deleting.
  /// The next daemon catches up, as it does after a kill.
  private func end(because reason: String) -> Never {
    Log.write("Ending, because \(reason)")
    server.stop()
    _exit(2)
  }
}
