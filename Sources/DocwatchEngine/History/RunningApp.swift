import DocwatchSystem
import FoundationEssentials
import Glibc

/// What a process says of a container in which it has documents open.
///
/// While it has, it listens on a socket in `STATE/apps`. Asking is never stale, and costs the app
/// nothing until somebody does.
package struct RunningApp: Codable, Sendable {
  package struct Document: Codable, Sendable {
    /// Absolute, and without links up to the container.
    package let path: BytePath
    /// The name of its `DocumentStatus`.
    package let status: String
    package let error: String?
  }

  struct Request: Codable {
    var version: Int = 1
    let folder: BytePath
  }

  package let name: String
  package let process: Int
  package let documents: [Document]

  /// The apps with documents open in `folder`. Each has first brought its history up to date, and
  /// taken in what has changed there. `silent` counts those that did not answer.
  package static func all(in folder: BytePath, stateFolder: BytePath)
    -> (apps: [RunningApp], silent: Int)
  {
    let deadline = Instant.now + .seconds(4)
    var silent = 0
    let asked: [LineClient] = sockets(in: stateFolder).compactMap { socket in
      do {
        guard let client = try LineClient(socket) else { return nil }
        guard !client.isStopped else { throw Refusal(.busy, "it is stopped") }
        try client.send(Request(folder: folder), by: deadline)
        return client
      } catch {
        silent += 1
        return nil
      }
    }
    let apps = asked.compactMap { try? $0.receive(RunningApp.self, by: deadline) }
    return (apps.filter { !$0.documents.isEmpty }, silent + asked.count - apps.count)
  }

  /// Answers for the documents that `documents` gives on the event loop. Nil if there is no room
  /// for a socket, which must not keep an app from working.
  static func serve(
    _ history: ContainerHistory, on loop: EventLoop,
    documents: @escaping @Sendable () -> [any OpenDocument]
  ) -> LineServer? {
    // A home folder that does not exist is not to be made for this.
    guard let state = history.stateFolder,
      (try? FileStatus(of: state.parent.parent.parent, followLinks: true)) != nil
    else { return nil }
    clearSockets(in: state)
    let name: BytePath = "\(getpid())-\(UInt32.random(in: 0...UInt32.max)).sock"
    return try? LineServer(at: socketFolder(in: state).appending(name), loop: loop) {
      line, client in
      let folder = line.flatMap { try? JSONDecoder().decode(Request.self, from: $0) }?.folder
      guard let folder else { return client.close() }
      let open = documents()
      loop.inBackground {
        let inside = open.compactMap { document -> Document? in
          let (path, (status, error)) = (history.place(of: document.path), document.condition)
          return path.isWithin(folder)
            ? Document(path: path, status: "\(status)", error: error?.description) : nil
        }
        let app = RunningApp(name: history.app, process: Int(getpid()), documents: inside)
        let answer = [UInt8]((try? JSONEncoder().encode(app)) ?? Data()) + [UInt8(ascii: "\n")]
        guard history.concerns(folder) else { return client.send(answer) }
        history.journal.refresh()
        history.journal.flush { client.send(answer) }
      }
    }
  }

  /// Removes those that ended processes have left.
  private static func clearSockets(in stateFolder: BytePath) {
    for socket in sockets(in: stateFolder) {
      let process = socket.name.text.prefix { $0 != "-" }
      guard (try? FileStatus(of: "/proc/\(process)")) == nil,
        case .success(nil) = Result(catching: { try LineClient(socket) })
      else { continue }
      try? socket.removeTree()
    }
  }

  private static func sockets(in stateFolder: BytePath) -> [BytePath] {
    socketFolder(in: stateFolder).entries.filter { $0.text.hasSuffix(".sock") }
  }

  private static func socketFolder(in stateFolder: BytePath) -> BytePath {
    stateFolder.appending("apps")
  }
}
