// A web service that takes up each good edit of its configuration, and survives each bad one.
//
//     GREETER_PORT=8080 swift run ConfigService &
//     mkdir -p ~/.config/greeter && echo 'greeting = "Howdy"' > ~/.config/greeter/config.toml
//     curl localhost:8080/Ada
//     curl localhost:8080/sources
import Docwatch
import Foundation

func log(_ message: String) {
  FileHandle.standardError.write(Data((message + "\n").utf8))
}

func answer(_ path: String, with config: LayeredConfig<Config>) -> (status: String, text: String) {
  if path == "/sources" {
    let lines = [
      "port: \(config.source(of: \.port))", "greeting: \(config.source(of: \.greeting))",
      "signature: \(config.source(of: \.signature))",
      "limits.max_name_length: \(config.source(of: \.limits.maxNameLength))",
      "limits.blocked_names: \(config.source(of: \.limits.blockedNames))",
    ]
    return ("200 OK", lines.joined(separator: "\n"))
  }
  // One read for the whole request, so that all its keys are of one generation.
  let (settings, name) = (config.value, String(path.dropFirst()))
  guard name.count <= settings.limits.maxNameLength, !settings.limits.blockedNames.contains(name)
  else { return ("403 Forbidden", "Not that name.") }
  return ("200 OK", "\(settings.greeting), \(name), from \(settings.signature).")
}

do {
  let config = try LayeredConfig(
    app: "greeter", file: "config.toml", default: Config(),
    format: .toml(CodingOptions(keys: .snakeCase, unknownKeys: .warn)),
    environmentPrefix: "GREETER", validate: { try $0.validate() })
  let listener = try Listener(port: config.value.port)
  log("Listening on port \(listener.port).")
  let token = config.observe { change in
    log(change.error == nil ? "\(change)" : "\(change) Keeping the last good configuration.")
    if change.changedKeys.contains("port") { log("A new port needs a restart.") }
  }
  defer { token.cancel() }
  while true { listener.serveOne { answer($0, with: config) } }
} catch {
  log("\(error)")
  exit(1)
}
