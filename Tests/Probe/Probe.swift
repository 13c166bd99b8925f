import Docwatch
import Foundation

func answer(_ text: String) {
  FileHandle.standardOutput.write(Data((text.replacing("\n", with: "\\n") + "\n").utf8))
}

/// Not `readLine`, inside which ThreadSanitizer holds signals back.
func nextLine() -> String? {
  var line: [UInt8] = []
  var byte: UInt8 = 0
  while (try? systemCall("read") { read(STDIN_FILENO, &byte, 1) }) == 1 {
    if byte == UInt8(ascii: "\n") { return String(decoding: line, as: UTF8.self) }
    line.append(byte)
  }
  return nil
}

/// Acts on one text document of the default container.
@MainActor final class Probe {
  private struct Look: Preferences {
    var theme: String = "light"
  }

  private var path: String = "f"
  private var handle: DocumentHandle<String>?
  private var tokens: [ObservationToken] = []
  private let warnings: Guarded<[String]> = Guarded([])

  private var document: DocumentHandle<String> {
    @Document(path) var text
    handle = $text
    return $text
  }

  func run(_ command: String, _ argument: String) async throws -> String {
    let count = Int(argument) ?? 0
    switch command {
    case "app":
      let options = ContainerOptions(
        watching: WatchOptions(pollInterval: .milliseconds(50)),
        onWarning: { [warnings] warning in warnings.withLock { $0.append("\(warning)") } })
      try DocumentContainer.setDefault(app: argument, options: options)
    case "config":
      InjectedValues.global.use(PreferenceStore<Look>(in: try DocumentContainer(config: argument)))
      PreferenceStore<Look>.default[\.theme] = "dark"
      try await PreferenceStore<Look>.default.save()
    case "board":
      return try await BoardVersions.run(argument.split(separator: " ").map(String.init))
    case "play": return try await BoardPlayer().play(argument.split(separator: " "))
    case "open": (path, handle) = (argument, nil)
    case "set": document.value = argument
    case "append": document.value += argument
    case "save": try await document.save()
    case "close": try await DocumentContainer.default.close()
    case "background": try DocumentContainer.enterBackground()
    case "signals": try DocumentContainer.saveOnSignals()
    case "value": return document.value
    case "status": return "\(document.status)"
    case "error": return document.error?.description ?? "none"
    case "warnings": return warnings.withLock { $0.joined(separator: "\n") }
    case "barrier": await document.barrier()
    case "exit": exit(0)
    case "exit-when-changed":
      tokens.append(document.observe { if $0.origin != .initial, $0.origin != .app { exit(0) } })
    case "edit-during-transaction":
      let document = document
      Task.detached { try? await document.transact { $0 = "first" } }
      while document.value.isEmpty {}
      document.value += " second"
      exit(0)
    case "descriptors": for _ in 0..<count { _ = open("/dev/null", O_RDONLY | O_CLOEXEC) }
    case "lock": return lockf(open(argument, O_RDWR | O_CLOEXEC), F_LOCK, 0) == 0 ? "ok" : "failed"
    case "list-after": return try await list(after: argument)
    case "watch-and-stop": try DirectoryWatcher(directory: argument).stop()
    case "bytes-per-watch": return "\(try bytesPerWatch(ofFilesIn: BytePath(argument)))"
    case "sh": return try shell(argument)
    case "increment":
      for _ in 0..<count { try await document.transact { $0 = "\((Int($0) ?? 0) + 1)" } }
    case "count-in-preferences":
      struct Settings: Preferences { var fontSize: Int = 13 }
      @Preference(\Settings.fontSize) var fontSize
      for _ in 0..<count {
        fontSize += 1
        try await DocumentContainer.default.flush()
      }
    case "save-for-ever":
      for number in count... {
        document.value += "line \(number)\n"
        try await document.save()
        answer("\(number)")
      }
    default: return "unknown command"
    }
    return "ok"
  }

  /// Runs a script while the container is being watched, and lists what is in it then.
  private func list(after script: String) async throws -> String {
    let folder = try DocumentContainer.default.folder("*")
    _ = try shell(script)
    await folder.barrier()
    return folder.paths.joined(separator: " ")
  }

  /// `popen` closes no descriptors, so the child shows what an app's children would inherit.
  private func shell(_ script: String) throws -> String {
    guard let pipe = popen("exec </dev/null 2>&1; \(script)", "r") else { return "no shell" }
    let output = try FileHandle(fileDescriptor: fileno(pipe)).readToEnd() ?? Data()
    let status = pclose(pipe)
    return (status == 0 ? "" : "failed: ") + String(decoding: output, as: UTF8.self)
  }
}
