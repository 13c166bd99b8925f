import DocwatchSystem
import Glibc

extension Option {
  /// A command that takes it is paged.
  static let noPager: Option = Option(
    name: "--no-pager", summary: "Do not send long output to the pager")
}

/// Holds standard output back until it would fill the terminal, and from then on sends it to the pager.
enum Pager {
  private enum State {
    case off
    /// What has been written, and how many rows are still free.
    case holding([UInt8], rows: Int)
    case paging(pid_t)
  }

  private static let state: Guarded<State> = Guarded(.off)

  private static var window: (rows: Int, columns: Int) {
    var size = winsize()
    _ = ioctl(STDOUT_FILENO, UInt(TIOCGWINSZ), &size)
    return (size.ws_row == 0 ? 24 : Int(size.ws_row), size.ws_col == 0 ? 80 : Int(size.ws_col))
  }

  static func begin() {
    guard Terminal.output.isInteractive, BytePath(environment: "TERM") != "dumb" else { return }
    state.withLock { $0 = .holding([], rows: window.rows) }
  }

  /// Returns what is to be written to standard output now.
  static func pass(_ bytes: [UInt8]) -> [UInt8] {
    state.withLock { state in
      guard case .holding(let held, var rows) = state else { return bytes }
      let columns = window.columns
      for line in bytes.split(separator: 10, omittingEmptySubsequences: false).dropLast() {
        rows -= max(line.count - 1, 0) / columns + 1
      }
      state = rows > 0 ? .holding(held + bytes, rows: rows) : start().map(State.paging) ?? .off
      return rows > 0 ? [] : held + bytes
    }
  }

  /// Writes what is held back, or waits until the pager is left.
  static func end() {
    let last = state.withLock { state in
      defer { state = .off }
      return state
    }
    switch last {
    case .off: break
    case .holding(let held, _): Terminal.output.write(bytes: held)
    case .paging(let pager):
      close(STDOUT_FILENO)
      _ = try? ChildProgram.wait(for: pager)
    }
  }

  /// Makes the pager's input this process's output. Nil if there is to be none, or if it is not installed.
  private static func start() -> pid_t? {
    // By custom the variable is a shell command, and an empty one turns paging off.
    let command =
      (getenv("DOCWATCH_PAGER") ?? getenv("PAGER")).map { BytePath(cString: $0) } ?? "less"
    guard let word = command.bytes.split(separator: 32).first,
      word.contains(where: "=$~'\"".utf8.contains) || (try? ChildProgram([BytePath(word)])) != nil
    else { return nil }
    // Show colours, and leave the text on the screen.
    setenv("LESS", "FRX", 0)
    guard let (pager, input) = try? ChildProgram(["/bin/sh", "-c", command]).startReading() else {
      return nil
    }
    dup2(input.number, STDOUT_FILENO)
    // Ctrl-C is for the pager, which would else be left behind on the terminal.
    signal(SIGINT, SIG_IGN)
    return pager
  }
}
