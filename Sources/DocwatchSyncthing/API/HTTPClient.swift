import CCurl
import DocwatchSystem
import FoundationEssentials

/// Requests to one endpoint, over a connection that is kept. For one thread at a time.
final class HTTPClient {
  private static let setUp: CURLcode = curl_global_init(Int(CURL_GLOBAL_DEFAULT))
  private static let longestAnswer: Int = 64 << 20
  /// A scan waits for the folder, which may be busy with a large download.
  private static let timeout: Int = 120

  let endpoint: Endpoint
  private let handle: UnsafeMutableRawPointer?
  private let headers: UnsafeMutablePointer<curl_slist>?
  private let isCancelled: () -> Bool
  private var body: Data = Data()

  /// A request ends within a second of `isCancelled` turning true.
  init(_ endpoint: Endpoint, isCancelled: @escaping () -> Bool) {
    _ = Self.setUp
    (self.endpoint, self.isCancelled) = (endpoint, isCancelled)
    handle = curl_easy_init()
    headers = curl_slist_append(nil, "X-API-Key: " + endpoint.key)
    dw_curl_pointer(handle, CURLOPT_HTTPHEADER, headers)
    // The key must not go to a proxy that the environment names.
    dw_curl_text(handle, CURLOPT_PROXY, "")
    dw_curl_number(handle, CURLOPT_NOSIGNAL, 1)
    dw_curl_number(handle, CURLOPT_CONNECTTIMEOUT, 5)
    dw_curl_number(handle, CURLOPT_TIMEOUT, Self.timeout)
    _ = endpoint.socket?.withCString { dw_curl_text(handle, CURLOPT_UNIX_SOCKET_PATH, $0) }
    if let certificate = endpoint.certificate {
      // It is the only one trusted. Syncthing makes it for the machine's name, not for its address.
      _ = certificate.withCString { dw_curl_text(handle, CURLOPT_CAINFO, $0) }
      dw_curl_text(handle, CURLOPT_CAPATH, nil)
      dw_curl_number(handle, CURLOPT_SSL_VERIFYHOST, 0)
    }
    dw_curl_callbacks(
      handle,
      { bytes, _, count, client in
        guard let client = HTTPClient.from(client), client.body.count < HTTPClient.longestAnswer
        else { return 0 }
        client.body.append(contentsOf: UnsafeRawBufferPointer(start: bytes, count: count))
        return count
      }, { client, _, _, _, _ in HTTPClient.from(client)?.isCancelled() == true ? 1 : 0 },
      Unmanaged.passUnretained(self).toOpaque())
  }

  deinit {
    curl_easy_cleanup(handle)
    curl_slist_free_all(headers)
  }

  func send(_ path: String, _ query: [(name: String, value: BytePath)], posting: Bool)
    throws(Refusal)
    -> (status: Int, body: Data)
  {
    let pairs = query.map { "\($0.name)=\(Self.escaped($0.value))" }
    dw_curl_text(handle, CURLOPT_URL, endpoint.url + path + "?" + pairs.joined(separator: "&"))
    if posting {
      dw_curl_text(handle, CURLOPT_COPYPOSTFIELDS, "")
    } else {
      dw_curl_number(handle, CURLOPT_HTTPGET, 1)
    }
    defer { body = Data() }
    switch curl_easy_perform(handle) {
    case CURLE_OK: return (dw_curl_status(handle), body)
    case CURLE_COULDNT_CONNECT: throw Refusal(.notFound, "it is not running")
    case CURLE_PEER_FAILED_VERIFICATION:
      throw Refusal(
        .permissionDenied, "its certificate is not the one in \(endpoint.certificate ?? "")")
    case let code: throw Refusal(.system, String(cString: curl_easy_strerror(code)))
    }
  }

  private static func from(_ pointer: UnsafeMutableRawPointer?) -> HTTPClient? {
    pointer.map { Unmanaged.fromOpaque($0).takeUnretainedValue() }
  }

  private static func escaped(_ value: BytePath) -> String {
    guard let text = value.withCString({ curl_easy_escape(nil, $0, 0) }) else { return "" }
    defer { curl_free(text) }
    return String(cString: text)
  }
}
