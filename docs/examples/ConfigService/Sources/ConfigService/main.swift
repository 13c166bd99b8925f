// A service that takes up each good edit of its configuration, and survives each bad one.
//
//     echo '{"greeting": "Hello", "seconds": 1}' > /tmp/config.json
//     swift run ConfigService /tmp/config.json
import Docwatch
import Foundation

struct Config: Codable, Equatable, Sendable {
  struct BadInterval: Error, CustomStringConvertible {
    let description: String = "seconds must be above 0 and at most 3600"
  }

  var greeting: String
  var seconds: Double

  func check() throws {
    guard seconds > 0, seconds <= 3600 else { throw BadInterval() }
  }
}

func log(_ message: String) {
  FileHandle.standardError.write(Data((message + "\n").utf8))
}

do {
  let path = CommandLine.arguments.dropFirst().first ?? "config.json"
  let config = try DocumentHandle<Config>(file: path, validate: { try $0.check() })
  let token = config.observe { change in
    log(change.error.map { "\($0) Keeping the last good configuration." } ?? "Loaded \(path).")
  }
  defer { token.cancel() }
  while true {
    log(config.value.greeting.debugDescription)
    try await Task.sleep(for: .seconds(config.value.seconds))
  }
} catch {
  log("\(error)")
  exit(1)
}
