import Foundation

/// Just enough HTTP for the example: it answers one GET after the other, on loopback.
struct Listener {
  let port: UInt16
  private let socket: FileHandle

  init(port: UInt16) throws {
    let number = Glibc.socket(AF_INET, Int32(SOCK_STREAM.rawValue), 0)
    socket = FileHandle(fileDescriptor: number, closeOnDealloc: true)
    var isOn: Int32 = 1
    setsockopt(number, SOL_SOCKET, SO_REUSEADDR, &isOn, socklen_t(MemoryLayout<Int32>.size))
    var address = sockaddr_in()
    address.sin_family = sa_family_t(AF_INET)
    address.sin_port = port.bigEndian
    address.sin_addr.s_addr = INADDR_LOOPBACK.bigEndian
    var size = socklen_t(MemoryLayout<sockaddr_in>.size)
    let isListening = withUnsafeMutablePointer(to: &address) {
      $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
        bind(number, $0, size) == 0 && listen(number, 16) == 0
          && getsockname(number, $0, &size) == 0
      }
    }
    guard isListening else { throw POSIXError(POSIXErrorCode(rawValue: errno) ?? .EIO) }
    self.port = address.sin_port.bigEndian
  }

  /// Waits for a request, and sends what `answer` makes of its path.
  func serveOne(_ answer: (String) -> (status: String, text: String)) {
    let client = accept(socket.fileDescriptor, nil, nil)
    guard client >= 0 else { return }
    defer { close(client) }
    var patience = timeval(tv_sec: 2, tv_usec: 0)
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, socklen_t(MemoryLayout<timeval>.size))
    var request = [UInt8](repeating: 0, count: 8192)
    let count = max(0, read(client, &request, request.count))
    let words = String(decoding: request[..<count], as: UTF8.self).split(separator: " ")
    guard words.count > 1, words[0] == "GET" else { return }
    let (status, text) = answer(words[1].removingPercentEncoding ?? "")
    let response = "HTTP/1.0 \(status)\r\nContent-Type: text/plain; charset=utf-8\r\n\r\n\(text)\n"
    send(client, response, response.utf8.count, Int32(MSG_NOSIGNAL))
  }
}
