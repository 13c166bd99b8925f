import Docwatch
import Foundation

/// A temporary folder that holds `w`, the folder under test, and a `home`. Scripts run in it, with
/// the package's programs on their path. It is removed when it is released.
package final class Sandbox: Sendable {
  package let root: String

  /// Put before a command, this makes permissions bind it even if the tests run as root.
  package static let unprivileged: String =
    getuid() == 0 ? "setpriv --bounding-set=-all --inh-caps=-all" : ""
  /// Put before a command, this lets it mount filesystems and lower inotify's limits, unseen by
  /// the rest of the machine.
  package static let isolated: String = "unshare --user --map-root-user --mount"

  package init() throws {
    root =
      FileManager.default.temporaryDirectory.resolvingSymlinksInPath().path + "/docwatch-\(UUID())"
    for name in ["w", "home"] {
      try FileManager.default.createDirectory(atPath: path(name), withIntermediateDirectories: true)
    }
  }

  deinit {
    try? FileManager.default.removeItem(atPath: root)
  }

  package func path(_ relative: String) -> String { "\(root)/\(relative)" }

  package func write(_ text: String, to relative: String) throws {
    try Data(text.utf8).write(to: URL(fileURLWithPath: path(relative)))
  }

  /// Nil if there is no such file.
  package func read(_ relative: String) -> String? {
    (try? BytePath(path(relative)).contents(limit: .max)).map {
      String(decoding: $0, as: UTF8.self)
    }
  }

  package func names(in relative: String = "w") -> [String] {
    ((try? Descriptor(BytePath(path(relative)), to: .list).names()) ?? []).map(\.text).sorted()
  }

  package func start(_ script: String) throws -> Child {
    let inherited = ProcessInfo.processInfo.environment
    let programs = try BytePath("/proc/self/exe").followingLinks().parent
    var environment = inherited.filter { ["LD_LIBRARY_PATH", "TSAN_OPTIONS"].contains($0.key) }
    environment["PATH"] = "\(programs.text):\(inherited["PATH"] ?? ""):/usr/sbin:/sbin"
    environment["HOME"] = path("home")
    environment["LANG"] = "C.UTF-8"
    environment["TERM"] = "xterm"
    environment["SANDBOX"] = root
    return try Child("cd \"$SANDBOX\"\n" + script, environment: environment)
  }

  /// Runs a script that must succeed, and returns its output.
  @discardableResult
  package func run(_ script: String) async throws -> String {
    let ending = try await start(script).finish()
    guard ending.status == 0 else { throw TestFailure("`\(script)` gave \(ending)") }
    return ending.output
  }

  /// How many kernel watches this process has on the folder.
  package func watchCount(on folder: String) async throws -> Int {
    let sign = "\" ino:$(printf %x $(stat -c %i \(folder))) \""
    return try await run("grep -hs \(sign) /proc/\(getpid())/fdinfo/* | sort -u").count {
      $0 == "\n"
    }
  }

  /// Starts the test app on the container `w`. `prefix` is a command that runs it.
  package func probe(_ prefix: String = "") throws -> Child {
    try start("DOCWATCH_CONTAINER=w exec \(prefix) DocwatchProbe")
  }

  package func options(_ change: (inout ContainerOptions) -> Void = { _ in }) -> ContainerOptions {
    var options = ContainerOptions(stateDirectory: path("home/.local/state/docwatch"))
    change(&options)
    return options
  }

  /// A container on `w`.
  package func container(_ change: (inout ContainerOptions) -> Void = { _ in }) throws
    -> DocumentContainer
  {
    try DocumentContainer(directory: path("w"), options: options(change))
  }

  /// A container on `w` that saves only when it is asked to.
  package func patientContainer(_ change: (inout ContainerOptions) -> Void = { _ in }) throws
    -> DocumentContainer
  {
    try container { options in
      (options.debounce, options.maximumDelay) = (.seconds(3600), .seconds(3600))
      change(&options)
    }
  }
}
