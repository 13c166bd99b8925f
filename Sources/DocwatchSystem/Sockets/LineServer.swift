import FoundationEssentials
import Glibc

/// Answers lines on a Unix socket, for the user that runs it alone. Confined to the event loop,
/// which makes it `Sendable`.
///
/// A client's next line is read only when the answer to its last has gone out, so one that stalls
/// costs a bounded amount of memory and nobody's time.
package final class LineServer: @unchecked Sendable {
  /// Gets nil for a line that is too long. It must not block, and must see to an answer.
  package typealias Handler = @Sendable (_ line: Data?, Client) -> Void

  /// One connection. Confined to the event loop, which makes it `Sendable`.
  package final class Client: @unchecked Sendable {
    private let loop: EventLoop
    private let handler: Handler
    private var socket: Socket?
    private var input: [UInt8] = []
    private var output: ArraySlice<UInt8> = []
    private var isSkipping: Bool = false
    /// Called on the event loop when the connection has ended.
    package var onClose: (() -> Void)?
    fileprivate var leave: (() -> Void)?

    fileprivate init(_ socket: Socket, loop: EventLoop, handler: @escaping Handler) {
      (self.socket, self.loop, self.handler) = (socket, loop, handler)
    }

    /// Sends from any thread. Once it has gone out, `next` runs, or else the next line is read.
    package func send(_ bytes: [UInt8], then next: (@Sendable () -> Void)? = nil) {
      loop.perform { [self] in
        output = bytes[...]
        flush(then: next ?? { [self] in readLine() })
      }
    }

    package func close() {
      loop.assertIsCurrent()
      when(.hangUp, nil)
      socket = nil
      onClose.take()?()
      leave.take()?()
    }

    private func flush(then next: @escaping @Sendable () -> Void) {
      guard socket?.send(&output) == true else { return close() }
      guard output.isEmpty else { return when(.output) { [self] in flush(then: next) } }
      output = []
      when(.hangUp) { [self] in close() }
      next()
    }

    fileprivate func readLine() {
      while let end = input.firstIndex(of: UInt8(ascii: "\n")) {
        let line = Data(input[..<end])
        input.removeSubrange(...end)
        if !isSkipping { return take(line.count > LineServer.longestLine ? nil : line) }
        isSkipping = false
      }
      if isSkipping { input = [] }
      if input.count > LineServer.longestLine {
        (input, isSkipping) = ([], true)
        return take(nil)
      }
      when(.input) { [self] in
        if let bytes = socket?.receive() {
          input += bytes
        } else if input.isEmpty {
          return close()
        } else {
          input.append(UInt8(ascii: "\n"))
        }
        readLine()
      }
    }

    private func take(_ line: Data?) {
      when(.hangUp) { [self] in close() }
      handler(line, self)
    }

    private func when(_ readiness: EventLoop.Readiness, _ work: (@Sendable () -> Void)?) {
      if let socket { loop.when(socket.descriptor, has: readiness, work) }
    }
  }

  /// A listening socket and its file.
  private struct Listener {
    let socket: Socket
    let path: BytePath
    private let file: Fingerprint

    init(at path: BytePath) throws {
      try path.parent.createFolders(permissions: 0o700)
      self.path = path
      (socket, file) = try Socket.listening(at: path)
    }

    var ownsPath: Bool { (try? FileStatus(of: path))?.identity == file }
  }

  package static let longestLine: Int = 65536

  private let loop: EventLoop
  private let handler: Handler
  private var listener: Listener?
  private var clients: [ObjectIdentifier: Client] = [:]

  package init(at path: BytePath, loop: EventLoop, handler: @escaping Handler) throws {
    (self.loop, self.handler) = (loop, handler)
    listener = try Listener(at: path)
    loop.perform(awaitCallers)
  }

  /// False once its socket has been deleted, moved or replaced. Only for the event loop.
  package var isReachable: Bool {
    loop.assertIsCurrent()
    return listener?.ownsPath ?? false
  }

  /// Listens on a new socket in place of the old. Connected clients stay. Only for the event loop.
  package func listen(at path: BytePath) throws {
    stopListening()
    listener = try Listener(at: path)
    awaitCallers()
  }

  /// Only for the event loop.
  package func stop() {
    stopListening()
    for client in clients.values { client.close() }
  }

  private func stopListening() {
    loop.assertIsCurrent()
    guard let listener = listener.take() else { return }
    loop.when(listener.socket.descriptor, has: .input, nil)
    // Another server may have put its socket at the same path.
    if listener.ownsPath { try? listener.path.removeTree() }
  }

  @Sendable private func awaitCallers() {
    if let listener { loop.when(listener.socket.descriptor, has: .input, accept) }
  }

  @Sendable private func accept() {
    guard let listener = listener?.socket else { return }
    do {
      let socket = try Socket(acceptedFrom: listener)
      guard socket.peer?.isSameUser == true else { return }
      let client = Client(socket, loop: loop, handler: handler)
      let key = ObjectIdentifier(client)
      clients[key] = client
      client.leave = { [self] in clients[key] = nil }
      client.readLine()
    } catch {
      guard error.number != EAGAIN else { return }
      // Out of descriptors. The caller still waits, and would keep the loop spinning.
      loop.when(listener.descriptor, has: .input, nil)
      _ = loop.schedule(at: loop.now + .milliseconds(200), awaitCallers)
    }
  }
}
