import CLinux
import FoundationEssentials
import Glibc

/// Another program, run without a shell.
package struct ChildProgram: Sendable {
  package let executable: BytePath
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
      if name.name != name, (try? FileStatus(of: name)) != nil {
        throw DocwatchError(
          .permissionDenied, cannot: "run", name, "it is not a program that you may run")
      }
      throw DocwatchError(.notFound, cannot: "run", name, "there is no such program")
    }
    executable = found
    self.arguments = arguments
  }

  /// One of Docwatch's own programs: beside this one, or else on the path.
  package init(sibling name: BytePath, _ arguments: [BytePath]) throws(DocwatchError) {
    let beside = (try? BytePath("/proc/self/exe").followingLinks())?.parent.appending(name)
    if let found = beside.flatMap({ try? ChildProgram([$0] + arguments) }) {
      self = found
    } else {
      try self.init([name] + arguments)
    }
  }

  /// Turns this process into the program.
  package func replaceThisProcess() throws(DocwatchError) -> Never {
    let words = arguments.map { $0.withCString { strdup($0) } }
    _ = executable.withCString { execv($0, words + [nil]) }
    throw DocwatchError(cannot: "run", executable, SystemError(errno))
  }

  /// Runs the program to its end, and throws unless it succeeds. Without `input` it reads ours.
  package func run(input: String? = nil) throws(DocwatchError) {
    try finish { try input.map { try start(feeding: Data($0.utf8)) } ?? spawn() }
  }

  /// As `run`, and returns what it has written.
  package func output(for input: Data) throws(DocwatchError) -> Data {
    var output = Data()
    try finish {
      var ends = Optional(try Self.channel())
      let reading = ends?.reading
      let child = try start(feeding: input, writingTo: ends.take()?.writing)
      output = try reading?.readToEnd(limit: .max) ?? Data()
      return child
    }
    return output
  }

  /// Starts the program in a session of its own, with nothing open but `log`. Returns its id.
  package func detach(loggingTo log: Descriptor) throws(DocwatchError) -> pid_t {
    do {
      let nothing = try Descriptor("/dev/null", to: .write)
      return try spawn(streams: [nothing, nothing, log], isDetached: true)
    } catch {
      throw DocwatchError(cannot: "run", executable, error)
    }
  }

  /// Starts the program with a pipe for its input, which `writing` feeds. `wait(for:)` waits for its end.
  package func startReading() throws -> (child: pid_t, writing: Descriptor) {
    let ends = try Self.channel()
    return (try spawn(streams: [ends.reading]), ends.writing)
  }

  /// Returns the status as `waitpid` gives it.
  @discardableResult
  package static func wait(for child: pid_t) throws(SystemError) -> Int32 {
    var status: Int32 = 0
    try systemCall("waitpid") { waitpid(child, &status, 0) }
    return status
  }

  /// Runs the program in this process's stead: with its terminal and streams, and with the signals that are sent
  /// to this process, which from then on end it no more. Returns the status as a shell gives it.
  package func runInForeground() throws(DocwatchError) -> Int32 {
    var signals = sigset_t()
    sigemptyset(&signals)
    for number in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD] {
      sigaddset(&signals, number)
    }
    pthread_sigmask(SIG_BLOCK, &signals, nil)
    // If it were ignored, there would be no status to wait for.
    signal(SIGCHLD, SIG_DFL)
    do {
      let child = try spawn()
      var status: Int32 = 0
      while try systemCall("waitpid", { waitpid(child, &status, WNOHANG) }) == 0 {
        var details = siginfo_t()
        let number = try systemCall("sigwaitinfo") { sigwaitinfo(&signals, &details) }
        // Ctrl-C goes from the terminal to both processes, and must not come twice.
        let isFromTerminal = details.si_code == SI_KERNEL && number != SIGHUP
        if number != SIGCHLD, !isFromTerminal { kill(child, number) }
      }
      return status & 0x7F == 0 ? status >> 8 : 128 + status & 0x7F
    } catch {
      throw DocwatchError(cannot: "run", executable, error)
    }
  }

  private func finish(_ start: () throws -> pid_t) throws(DocwatchError) {
    let status: Int32
    do {
      status = try Self.wait(for: start())
    } catch {
      throw DocwatchError(cannot: "run", executable, error)
    }
    guard status != 0 else { return }
    let signal = status & 0x7F
    let reason = signal == 0 ? "it exited with \(status >> 8)" : "signal \(signal) ended it"
    throw DocwatchError(.system, cannot: "finish", executable, reason)
  }

  private func start(feeding input: Data, writingTo output: Descriptor? = nil) throws -> pid_t {
    var ends = Optional(try Self.channel())
    let writing = ends?.writing
    let child = try spawn(streams: [ends.take()?.reading, output])
    // A program need not read its input.
    try? writing?.write(input)
    return child
  }

  private static func channel() throws(SystemError) -> (reading: Descriptor, writing: Descriptor) {
    var ends: [Int32] = [0, 0]
    try systemCall("pipe") { dw_pipe(&ends) }
    return (Descriptor(owning: ends[0]), Descriptor(owning: ends[1]))
  }

  /// `streams` are its standard input, output and error; nil leaves one as ours.
  private func spawn(streams: [Descriptor?] = [], isDetached: Bool = false) throws -> pid_t {
    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    for case (let number, let stream?) in zip(STDIN_FILENO..., streams) {
      posix_spawn_file_actions_adddup2(&actions, stream.number, number)
    }
    // A daemon that held its starter's pipes or locks would keep others waiting for ever.
    let inherited = isDetached ? BytePath("/proc/self/fd").entries : []
    for number in inherited.compactMap({ Int32($0.name.text) }) where number > STDERR_FILENO {
      posix_spawn_file_actions_addclose(&actions, number)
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
    let flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (isDetached ? dw_new_session : 0)
    posix_spawnattr_setflags(&attributes, Int16(flags))

    let words = arguments.map { $0.withCString { strdup($0) } }
    defer { for word in words { free(word) } }
    var child: pid_t = 0
    let failure = withExtendedLifetime(streams) {
      executable.withCString {
        posix_spawn(&child, $0, &actions, &attributes, words + [nil], environ)
      }
    }
    if failure != 0 { throw SystemError(failure) }
    return child
  }
}
