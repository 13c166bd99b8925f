import FoundationEssentials

struct Request {
  let method: String
  /// Without the query, and with its escapes undone.
  let path: String
  /// By their names in lower case.
  let headers: [String: String]
  let query: [String: String]
  var body: Data = Data()
}

struct Response {
  var status: UInt32 = 200
  let type: String
  let body: [UInt8]
}

extension Response {
  init(json value: some Encodable, status: UInt32 = 200) throws {
    self.init(
      status: status, type: "application/json", body: [UInt8](try JSONEncoder().encode(value)))
  }

  init(refusing status: UInt32, _ reason: String) {
    self.init(status: status, type: "text/plain; charset=utf-8", body: Array((reason + "\n").utf8))
  }
}
