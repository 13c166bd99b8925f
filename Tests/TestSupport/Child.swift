import Docwatch
import Foundation

/// A process that a test started. It is killed, with its own children, when this is released.
package final class Child: Sendable {
  package struct Ending: Sendable {
    /// The exit status, or minus the signal that ended it.
    package let status: Int32
    package let output: String
    package let errors: String
  }

  private struct State {
    var output: [UInt8] = []
    var errors: [UInt8] = []
    /// How much of the output has been taken as lines.
    var taken: Int = 0
    var openStreams: Int = 2
    var input: Descriptor?
    var status: Int32?
  }

  package let id: pid_t
  private let state: Guarded<State>

  /// Runs a bash script. Use `exec` in it to make a program the process itself.
  package init(_ script: String, environment: [String: String]) throws {
    let (input, output, errors) = (try Self.channel(), try Self.channel(), try Self.channel())
    var actions = posix_spawn_file_actions_t()
    var attributes = posix_spawnattr_t()
    posix_spawn_file_actions_init(&actions)
    posix_spawnattr_init(&attributes)
    defer {
      posix_spawn_file_actions_destroy(&actions)
      posix_spawnattr_destroy(&attributes)
    }
    for (number, end) in [input.reading, output.writing, errors.writing].enumerated() {
      posix_spawn_file_actions_adddup2(&actions, end.number, Int32(number))
    }
    var signals = sigset_t()
    sigemptyset(&signals)
    posix_spawnattr_setsigmask(&attributes, &signals)
    sigfillset(&signals)
    posix_spawnattr_setsigdefault(&attributes, &signals)
    let newSession: Int32 = 0x80
    posix_spawnattr_setflags(
      &attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | newSession))

    // The test runner's own descriptors are not for the child.
    let tidy = #"for f in /proc/$$/fd/*; do f=${f##*/}; ((f < 3)) || exec {f}>&-; done"#
    let arguments = ["bash", "-ec", tidy + "\n" + script].map { $0.withCString(strdup) }
    let variables = environment.map { "\($0)=\($1)".withCString(strdup) }
    defer { for word in arguments + variables { free(word) } }
    var id: pid_t = 0
    let failure = posix_spawnp(
      &id, "bash", &actions, &attributes, arguments + [nil], variables + [nil])
    if failure != 0 { throw SystemError(failure) }
    self.id = id
    state = Guarded(State(input: input.writing))
    try collect(output.reading) { $0.output += $1 }
    try collect(errors.reading) { $0.errors += $1 }
    withExtendedLifetime((input, output, errors)) {}
  }

  deinit {
    guard state.withLock({ $0.status }) == nil else { return }
    kill(-id, SIGKILL)
    waitpid(id, nil, 0)
  }

  private static func channel() throws -> (reading: Descriptor, writing: Descriptor) {
    var ends: [Int32] = [0, 0]
    try systemCall("pipe") { pipe(&ends) }
    for end in ends { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }
    Glibc.signal(SIGPIPE, SIG_IGN)
    return (Descriptor(owning: ends[0]), Descriptor(owning: ends[1]))
  }

  private func collect(
    _ stream: Descriptor, _ add: @escaping @Sendable (inout State, ArraySlice<UInt8>) -> Void
  ) throws {
    try Threads.start { [state] in
      var buffer = [UInt8](repeating: 0, count: 65536)
      while case let count = read(stream.number, &buffer, buffer.count), count > 0 {
        state.withLock { add(&$0, buffer[..<count]) }
      }
      state.withLock { $0.openStreams -= 1 }
    }
  }

  package var errors: String { state.withLock { String(decoding: $0.errors, as: UTF8.self) } }

  /// The whole lines of output that have not been taken yet.
  package func takeLines(atMost limit: Int = .max) -> [String] {
    state.withLock { state in
      var lines: [String] = []
      while lines.count < limit, let end = state.output[state.taken...].firstIndex(of: 10) {
        lines.append(String(decoding: state.output[state.taken..<end], as: UTF8.self))
        state.taken = end + 1
      }
      return lines
    }
  }

  package func nextLine() async throws -> String {
    var lines: [String] = []
    try await eventually("a line; errors so far: \(errors)") {
      let hasEnded = state.withLock { $0.openStreams == 0 }
      lines = takeLines(atMost: 1)
      if lines.isEmpty, hasEnded { throw TestFailure("The process has ended: \(errors)") }
      return !lines.isEmpty
    }
    return lines[0]
  }

  package func send(_ line: String) throws {
    try state.withLock { $0.input }?.write(Data((line + "\n").utf8))
  }

  /// Sends each line, and returns the answer to the last. The others must be answered with `ok`
  /// or with nothing.
  @discardableResult
  package func ask(_ lines: String...) async throws -> String {
    var answer = ""
    for line in lines {
      guard ["", "ok"].contains(answer) else { throw TestFailure("Before \(line): \(answer)") }
      try send(line.replacing("\n", with: "\\n"))
      answer = try await nextLine().replacing("\\n", with: "\n")
    }
    return answer
  }

  package func signal(_ number: Int32) {
    kill(id, number)
  }

  /// Closes its input, unless `keepingInput`, and waits for its end.
  @discardableResult
  package func finish(keepingInput: Bool = false) async throws -> Ending {
    if !keepingInput { state.withLock { $0.input = nil } }
    try await eventually("the end of a process; errors so far: \(errors)") {
      state.withLock { state in
        var raw: Int32 = 0
        if state.status == nil, state.openStreams == 0, waitpid(id, &raw, WNOHANG) == id {
          state.status = raw & 0x7F == 0 ? raw >> 8 : -(raw & 0x7F)
        }
        return state.status != nil
      }
    }
    return state.withLock { state in
      Ending(
        status: state.status ?? 0,
        output: String(decoding: state.output[state.taken...], as: UTF8.self),
        errors: String(decoding: state.errors, as: UTF8.self))
    }
  }
}
