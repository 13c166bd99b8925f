import DocwatchSystem
import FoundationEssentials
import Glibc

/// The daemon of a state folder, from outside.
package struct DaemonControl {
  /// The log is started afresh once it is larger than this, and the last one kept.
  private static let logLimit: Int = 1 << 20
  /// How long to wait for a daemon that runs and does not listen. It may be starting, ending, or
  /// about to replace a socket that was deleted.
  private static let listenWait: Duration = .seconds(3)

  private let lock: DaemonLock

  package init(stateFolder: BytePath) {
    lock = DaemonLock(in: stateFolder)
  }

  /// Nil if no daemon runs.
  package var socket: BytePath? { lock.daemon?.socket }
  package var log: BytePath { lock.stateFolder.appending("daemon.log") }

  /// `docwatchd`, beside this program or else on the path.
  package static func program(_ arguments: [BytePath] = []) throws(DocwatchError) -> ChildProgram {
    try ChildProgram(sibling: "docwatchd", arguments)
  }

  /// Nil if no daemon runs. It first takes in the containers that have been added or removed.
  package func status() throws(DocwatchError) -> DaemonStatus? {
    try ask(Request(request: "status"), within: .seconds(30))
  }

  /// As `status()`, once all that has happened in the container is in its history.
  package func barrier(_ container: BytePath) throws(DocwatchError) -> DaemonStatus? {
    try ask(Request(request: "barrier", container: container), within: .seconds(30))
  }

  /// Returns once a daemon is running and has caught up. `isNew` is false if one ran already.
  package func start() throws -> (status: DaemonStatus, isNew: Bool) {
    var child: pid_t?
    var hasLaunched = false
    let deadline = Instant.now + .seconds(30)
    while true {
      // Not only at first: a daemon that was running may have ended since.
      if !hasLaunched, lock.daemon == nil {
        child = try launch()
        hasLaunched = true
      }
      if let process = child, waitpid(process, nil, WNOHANG) != 0 { child = nil }
      // Of two that are started at once, one ends.
      guard !hasLaunched || child != nil || lock.daemon != nil else {
        let last = (try? log.contents(limit: .max))?.split(separator: 10).last ?? Data()
        throw DocwatchError(
          .system, cannot: "start", "docwatchd",
          "it has ended, and \(log) says: \(BytePath(last).text)")
      }
      do {
        if let status = try ask(Request(request: "barrier"), within: .seconds(86400)) {
          return (status, status.pid == child.map(Int.init))
        }
      } catch  where .now >= deadline {
        throw error
      } catch {}
      Threads.sleep(for: .milliseconds(5))
    }
  }

  /// Returns once it is gone; false if none was running.
  package func stop() throws(DocwatchError) -> Bool {
    guard let process = lock.daemon?.process else { return false }
    guard process > 0, kill(process, SIGTERM) == 0 || errno == ESRCH else {
      throw DocwatchError(
        .permissionDenied, cannot: "stop", "docwatchd", "its process is out of reach")
    }
    kill(process, SIGCONT)
    let deadline = Instant.now + Daemon.shutdownTime + .seconds(10)
    while lock.daemon?.process == process
      || ![nil, "Z", "X"].contains(Processes.state(of: process))
    {
      guard .now < deadline else {
        throw DocwatchError(.busy, cannot: "stop", "docwatchd", "process \(process) does not end")
      }
      Threads.sleep(for: .milliseconds(2))
    }
    return true
  }

  private func launch() throws -> pid_t {
    let program = try Self.program()
    let output: Descriptor
    do {
      try lock.stateFolder.createFolders(permissions: 0o700)
      if (try? FileStatus(of: log))?.size ?? 0 > Self.logLimit {
        let old = lock.stateFolder.appending("daemon.log.old")
        try old.remove()
        _ = try log.move(toFree: old)
      }
      output = try Descriptor(ownFile: log, appending: true)
    } catch {
      throw DocwatchError(cannot: "write", log, error)
    }
    return try program.detach(loggingTo: output)
  }

  private func ask(_ request: Request, within time: Duration) throws(DocwatchError) -> DaemonStatus?
  {
    let deadline = Instant.now + Self.listenWait
    // The path is read each time, since a new socket may be in another place.
    while let socket {
      if let status = try ask(request, at: socket, within: time) { return status }
      guard .now < deadline else {
        throw DocwatchError(.notFound, cannot: "ask the daemon at", socket, "it is not listening")
      }
      Threads.sleep(for: .milliseconds(5))
    }
    return nil
  }

  /// Nil if nobody listens there.
  private func ask(_ request: Request, at socket: BytePath, within time: Duration)
    throws(DocwatchError) -> DaemonStatus?
  {
    do {
      guard let client = try LineClient(socket) else { return nil }
      if client.isStopped { throw Refusal(.busy, "its process is stopped") }
      try client.send(request, by: .now + time)
      return try client.receive(DaemonStatus.self, by: .now + time)
    } catch is DecodingError {
      throw DocwatchError(
        .system, cannot: "ask the daemon at", socket, "it has refused; see its log")
    } catch {
      throw DocwatchError(cannot: "ask the daemon at", socket, error)
    }
  }
}
