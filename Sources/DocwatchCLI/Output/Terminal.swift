import DocwatchMerge
import DocwatchSystem
import Glibc

/// Standard output or standard error, unbuffered.
struct Terminal {
  static let output: Terminal = Terminal(STDOUT_FILENO)
  static let errors: Terminal = Terminal(STDERR_FILENO)
  private static let outlastsReader: Guarded<Bool> = Guarded(false)

  /// For a command that changes several files, and must not stop halfway because `head` has had enough.
  static func goOnIfReaderLeaves() {
    outlastsReader.withLock { $0 = true }
  }

  /// Whether this is a terminal, and not a pipe or a file.
  let isInteractive: Bool
  let usesColour: Bool
  /// Whether this is a terminal, or a pipe that can end in one.
  private let mayReachScreen: Bool
  private let number: Int32

  private init(_ number: Int32) {
    self.number = number
    isInteractive = isatty(number) == 1
    mayReachScreen =
      isInteractive
      || (try? FileStatus(of: "/proc/self/fd/\(number)", followLinks: true).kind) == .fifo
    usesColour =
      isInteractive && BytePath(environment: "NO_COLOR") == nil
      && BytePath(environment: "TERM") != "dumb"
    signal(SIGPIPE, SIG_IGN)
  }

  func paint(_ text: String, _ colour: StyledText.Colour) -> StyledText {
    usesColour ? ("\(text)" as StyledText).painted(colour) : "\(text)"
  }

  func write(_ text: StyledText) {
    write(bytes: Array(text.raw.utf8))
  }

  func write(_ lines: JSONLine...) {
    write(lines)
  }

  func write(_ lines: [JSONLine]) {
    var bytes: [UInt8] = []
    for line in lines { line.write(to: &bytes) }
    write(bytes: bytes)
  }

  /// Writes a file's content exactly, except that a terminal gets control characters escaped.
  func write(content: [UInt8]) {
    write(bytes: isInteractive ? Self.escaping(LineEnds.normalize(content)) : content)
  }

  /// Writes a line of a file after some words about it.
  func write(_ label: StyledText, line: [UInt8]) {
    write(bytes: label.raw.utf8 + (isInteractive ? Self.escaping(line) : line) + [10])
  }

  /// `content` as UTF-8 that is safe to show. Tabs, line feeds and backslashes stay as they are.
  static func escaping(_ content: [UInt8]) -> [UInt8] {
    var shown: [UInt8] = []
    var start = 0
    for end in content.indices where [9, 10, 92].contains(content[end]) {
      shown += BytePath(content[start..<end]).description.utf8 + [content[end]]
      start = end + 1
    }
    return shown + BytePath(content[start...]).description.utf8
  }

  /// Writes exactly these bytes. Ends the program if it cannot; quietly, if the reader has left.
  func write(bytes: [UInt8]) {
    if mayReachScreen { ProgressLine.clear() }
    var rest = (number == STDOUT_FILENO ? Pager.pass(bytes) : bytes)[...]
    while !rest.isEmpty {
      do {
        rest.removeFirst(
          try systemCall("write") {
            rest.withUnsafeBytes { Glibc.write(number, $0.baseAddress, $0.count) }
          })
      } catch {
        if error.number == EAGAIN {
          wait(for: POLLOUT)
        } else if number == STDERR_FILENO
          || error.number == EPIPE && Self.outlastsReader.withLock({ $0 })
        {
          return
        } else {
          if error.number != EPIPE { Self.errors.report("Cannot write the output: \(error).") }
          _exit((error.number == EPIPE ? ExitStatus.done : .failure).rawValue)
        }
      }
    }
  }

  func report(_ message: String) {
    write("\(paint("docwatch:", .red)) \(message)\n")
  }

  func warn(_ warning: DocwatchError) {
    report(warning.description)
  }

  /// Blocks until nobody reads any more; for a file, that is never.
  func waitForReaderToLeave() {
    wait(for: 0)
  }

  private func wait(for events: Int32) {
    var request = pollfd(fd: number, events: Int16(events), revents: 0)
    _ = try? systemCall("poll") { poll(&request, 1, -1) }
  }
}
