import CMicrohttpd
import DocwatchSystem
import FoundationEssentials
import Glibc

/// libmicrohttpd on 127.0.0.1, for as long as the process runs. Each connection has a thread, so one that stalls
/// holds up no other.
struct HTTPServer {
  private final class Handlers {
    let screen: (Request) -> Response?
    let respond: (Request) -> Response

    init(screen: @escaping (Request) -> Response?, respond: @escaping (Request) -> Response) {
      (self.screen, self.respond) = (screen, respond)
    }
  }

  /// A request whose body is on its way.
  private final class Upload {
    var request: Request

    init(_ request: Request) {
      self.request = request
    }
  }

  private static let mostConnections: UInt32 = 900
  private static let idleSeconds: UInt32 = 10

  let port: UInt16

  /// Port 0 takes a free one. `screen` can refuse a request before any of its body is read, and must refuse a body
  /// that is too long or has no length.
  init(
    port: UInt16, screen: @escaping @Sendable (Request) -> Response?,
    respond: @escaping @Sendable (Request) -> Response
  ) throws(DocwatchError) {
    let handlers = Unmanaged.passRetained(Handlers(screen: screen, respond: respond)).toOpaque()
    let daemon = dw_http_start(
      port, Self.mostConnections, Self.idleSeconds,
      { handlers, connection, path, method, _, bytes, count, upload in
        guard let handlers, let connection, let path, let method, let count, let upload else {
          return dw_http_close
        }
        return HTTPServer.handle(
          connection, with: Unmanaged<Handlers>.fromOpaque(handlers).takeUnretainedValue(),
          (String(cString: method), String(cString: path)),
          UnsafeRawBufferPointer(start: bytes, count: count.pointee),
          taken: { count.pointee = 0 }, upload: &upload.pointee)
      },
      { _, _, upload, _ in upload?.pointee.take().map { Unmanaged<Upload>.fromOpaque($0).release() }
      }, handlers)
    guard let daemon else {
      throw DocwatchError(cannot: "listen on", "127.0.0.1:\(port)", SystemError(errno))
    }
    self.port = dw_http_port(daemon)
  }

  /// The library calls this with the headers, then with each piece of the body, and then once more.
  private static func handle(
    _ connection: OpaquePointer, with handlers: Handlers, _ line: (method: String, path: String),
    _ piece: UnsafeRawBufferPointer, taken: () -> Void, upload: inout UnsafeMutableRawPointer?
  ) -> MHD_Result {
    guard let begun = upload.map({ Unmanaged<Upload>.fromOpaque($0).takeUnretainedValue() }) else {
      let headers = values(dw_http_headers, of: connection).map { ($0.lowercased(), $1) }
      let request = Request(
        method: line.method, path: line.path, headers: Dictionary(headers) { "\($0), \($1)" },
        query: Dictionary(values(dw_http_query, of: connection)) { $1 })
      if let refusal = handlers.screen(request) { return send(refusal, on: connection) }
      upload = Unmanaged.passRetained(Upload(request)).toOpaque()
      return dw_http_go_on
    }
    if piece.isEmpty { return send(handlers.respond(begun.request), on: connection) }
    begun.request.body.append(contentsOf: piece)
    taken()
    return dw_http_go_on
  }

  private static func values(_ kind: MHD_ValueKind, of connection: OpaquePointer) -> [(
    String, String
  )] {
    var found: [(String, String)] = []
    withUnsafeMutablePointer(to: &found) { list in
      _ = MHD_get_connection_values(
        connection, kind,
        { list, _, name, value in
          let pair = [name, value].map { $0.map(String.init(cString:)) ?? "" }
          list?.assumingMemoryBound(to: [(String, String)].self).pointee.append((pair[0], pair[1]))
          return dw_http_go_on
        }, list)
    }
    return found
  }

  private static func send(_ response: Response, on connection: OpaquePointer) -> MHD_Result {
    let made = response.body.withUnsafeBytes {
      MHD_create_response_from_buffer(
        $0.count, UnsafeMutableRawPointer(mutating: $0.baseAddress), dw_http_copy)
    }
    guard let made else { return dw_http_close }
    defer { MHD_destroy_response(made) }
    for (name, value) in Gate.headers + [("Content-Type", response.type)] {
      MHD_add_response_header(made, name, value)
    }
    return MHD_queue_response(connection, response.status, made)
  }
}
