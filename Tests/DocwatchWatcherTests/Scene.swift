import Docwatch
import TestSupport

/// The ways to watch that must all behave alike.
enum Watching: CaseIterable, Sendable {
  case library, inotify, polling, commandLine

  var backend: WatchBackend {
    switch self {
    case .library, .commandLine: .automatic
    case .inotify: .inotify
    case .polling: .polling
    }
  }
}

/// The folder `w` under a watcher, with the document `w/f` open beside it.
final class Scene {
  let sandbox: Sandbox
  let document: DocumentHandle<String>
  private let watcher: DirectoryWatcher?
  private let process: WatchProcess?
  private let events: Recorder<String> = Recorder()
  private let values: Recorder<String> = Recorder()
  private let token: ObservationToken

  init(
    _ watching: Watching, setUp: String = "echo old > w/f", path: String = "f",
    writerTimeout: Double = 30
  ) async throws {
    sandbox = try Sandbox()
    try await sandbox.run(setUp)
    let options = WatchOptions(
      backend: watching.backend, pollInterval: .milliseconds(20),
      writerTimeout: .seconds(writerTimeout))
    document = try sandbox.container { $0.watching = options }.open(path, default: "default")
    token = document.observe { [values] in if $0.origin != .initial { values.add($0.value) } }
    if watching == .commandLine {
      watcher = nil
      process = try await WatchProcess(in: sandbox, "--writer-timeout \(writerTimeout)")
    } else {
      process = nil
      watcher = try DirectoryWatcher(directory: sandbox.path("w"), options: options)
      watcher?.observe { [events] batch in
        for change in batch.changes {
          events.add("\(change.kind) " + (change.from.map { "\($0) -> " } ?? "") + change.path)
        }
      }
    }
  }

  /// Runs the script, and returns what the watcher reported and the document published since the
  /// last call.
  func after(_ script: String) async throws -> (events: [String], values: [String]) {
    try await sandbox.run(script)
    await watcher?.barrier()
    await document.barrier()
    let printed = try await process?.settledEvents().filter { $0.path != nil }.map(\.summary)
    return (printed ?? events.take(), values.take())
  }

  /// What has come so far, without waiting for writers. Not to be mixed with `after`'s markers.
  func takeEvents() -> [String] {
    events.take() + (process?.child.takeLines() ?? [])
  }
}
