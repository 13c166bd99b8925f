import DocwatchFiles
import FoundationEssentials
import Glibc

/// Another program, run without a shell.
package struct ChildProgram: Sendable {
  private let executable: BytePath
  private let arguments: [BytePath]

  /// Fails at once if there is no such program, rather than at the first run.
  package init(_ arguments: [BytePath]) throws(DocwatchError) {
    let name = arguments[0]
    let searchPath = BytePath(environment: "PATH") ?? "/usr/local/bin:/usr/bin:/bin"
    let folders = name.name == name ? searchPath.bytes.split(separator: UInt8(ascii: ":")) : [[]]
    let found = folders.map { BytePath($0).appending(name) }.first { path in
      (try? FileStatus(of: path, followLinks: true))?.kind == .file
        && path.withCString { access($0, X_OK) } == 0
    }
    guard let found else {
      throw DocwatchError(.notFound, cannot: "run", name, "there is no such program")
    }
    executable = found
    self.arguments = arguments
  }

  /// Runs the program to its end, and throws unless it succeeds.
  package func run(input: String) throws(DocwatchError) {
    var status: Int32 = 0
    do {
      let child = try start(feeding: Data(input.utf8))
      try systemCall("waitpid") { waitpid(child, &status, 0) }
    } catch {
      throw DocwatchError(cannot: "run", executable, error)
    }
    guard status != 0 else { return }
    let signal = status & 0x7F
    let reason = signal == 0 ? "it exited with \(status >> 8)" : "signal \(signal) ended it"
    throw DocwatchError(.system, cannot: "finish", executable, reason)
  }

  private func start(feeding input: Data) throws(SystemError) -> pid_t {
    var ends: [Int32] = [0, 0]
    try systemCall("pipe") { pipe(&ends) }
    let writing = Descriptor(owning: ends[1])
    let child = try spawn(reading: Descriptor(owning: ends[0]), closing: writing)
    // A program need not read its input.
    try? writing.write(input)
    return child
  }

  private func spawn(reading: Descriptor, closing: Descriptor) throws(SystemError) -> pid_t {
    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    posix_spawn_file_actions_addclose(&actions, closing.number)
    posix_spawn_file_actions_adddup2(&actions, reading.number, STDIN_FILENO)
    if reading.number != STDIN_FILENO {
      posix_spawn_file_actions_addclose(&actions, reading.number)
    }

    // This thread blocks signals and this process ignores SIGPIPE; the child inherits neither.
    var attributes = posix_spawnattr_t()
    posix_spawnattr_init(&attributes)
    defer { posix_spawnattr_destroy(&attributes) }
    var signals = sigset_t()
    sigemptyset(&signals)
    posix_spawnattr_setsigmask(&attributes, &signals)
    sigaddset(&signals, SIGPIPE)
    posix_spawnattr_setsigdefault(&attributes, &signals)
    posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))

    let words = arguments.map { $0.withCString { strdup($0) } }
    defer { for word in words { free(word) } }
    var child: pid_t = 0
    let failure = withExtendedLifetime(reading) {
      executable.withCString {
        posix_spawn(&child, $0, &actions, &attributes, words + [nil], environ)
      }
    }
    if failure != 0 { throw SystemError(failure) }
    return child
  }
}
