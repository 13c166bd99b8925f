import DocwatchService

extension Invocation {
  /// Prints a line of text, or with `--json` an object.
  func report(_ text: @autoclosure () -> String, json fill: (inout JSONLine) -> Void) {
    Terminal.output.write(has(.json) ? JSONLine(fill).text : text() + "\n")
  }
}
