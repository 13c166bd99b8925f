import FoundationEssentials

/// Asks a `LineServer` one thing, and blocks for the answer.
package struct LineClient {
  private let socket: Socket

  /// Nil if nobody listens there.
  package init?(_ path: BytePath) throws {
    guard let socket = try Socket.connected(to: path) else { return nil }
    self.socket = socket
  }

  /// Whether the server's process has been stopped, as by Ctrl-Z, and so will not answer.
  package var isStopped: Bool {
    ["T", "t"].contains(socket.peer.flatMap { Processes.state(of: $0.process) })
  }

  package func send(_ request: some Encodable, by deadline: Instant) throws {
    var bytes = ([UInt8](try JSONEncoder().encode(request)) + [UInt8(ascii: "\n")])[...]
    while true {
      guard socket.send(&bytes) else { throw Self.hangUp }
      if bytes.isEmpty { return }
      guard socket.wait(toSend: true, until: deadline) else { throw Self.silence }
    }
  }

  package func receive<Answer: Decodable>(_ type: Answer.Type, by deadline: Instant) throws
    -> Answer
  {
    var line = Data()
    while line.last != UInt8(ascii: "\n") {
      guard socket.wait(toSend: false, until: deadline) else { throw Self.silence }
      guard let bytes = socket.receive() else { throw Self.hangUp }
      line.append(contentsOf: bytes)
    }
    return try JSONDecoder().decode(type, from: line)
  }

  private static let hangUp: Refusal = Refusal(.closed, "it has ended")
  private static let silence: Refusal = Refusal(.busy, "it does not answer")
}
