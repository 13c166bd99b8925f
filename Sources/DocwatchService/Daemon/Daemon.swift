import DocwatchSystem
import Glibc

/// The background watcher, from its start to its end.
package enum Daemon {
  /// How long the last changes are given to be recorded.
  static let shutdownTime: Duration = .seconds(20)

  /// Returns after SIGTERM or SIGINT. It must be the first thing that the main thread does.
  /// If its lock file is deleted, `DaemonEndpoint` ends the process instead.
  package static func run(makeSync: @escaping SyncAgentMaker) throws {
    var signals = sigset_t()
    sigemptyset(&signals)
    for number in [SIGTERM, SIGINT, SIGHUP] { sigaddset(&signals, number) }
    pthread_sigmask(SIG_BLOCK, &signals, nil)
    signal(SIGPIPE, SIG_IGN)
    // Else it would keep the disk that it was started on from being unmounted.
    chdir("/")

    let lock = try DaemonLock(in: Places.requireState())
    let held = try lock.take()
    let (loop, subscribers) = (try EventLoop.shared(), Subscribers())
    let registry = try Registry(
      stateFolder: lock.stateFolder, makeSync: makeSync, didRecord: subscribers.wake)
    let socket = lock.chooseSocket()
    let endpoint = try DaemonEndpoint(
      at: socket, lock: lock, held: held,
      handler: Responder(registry: registry, subscribers: subscribers).respond)
    registry.current { watches in
      watches.forAll(
        { $0.barrier(then: $1) },
        then: {
          Log.write("Ready, on \(socket)")
          Systemd.notify("READY=1")
        })
    }

    var number: Int32 = 0
    while sigwait(&signals, &number) != 0 || number == SIGHUP { registry.current { _ in } }

    Systemd.notify("STOPPING=1")
    loop.performAndWait { endpoint.stopListening() }
    let isFinished = blocking { done in
      _ = loop.schedule(at: loop.now + shutdownTime) { done(false) }
      registry.stop { done(true) }
    }
    Log.write(isFinished ? "Stopped" : "Stopped before all was recorded; the next start catches up")
    withExtendedLifetime(endpoint) {}
  }
}
