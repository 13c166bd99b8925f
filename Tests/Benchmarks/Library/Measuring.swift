import Foundation

/// Prints one sample, as a line of JSON.
func report(_ names: String..., value: Double) {
  print("[\(names.map { "\"\($0)\", " }.joined())\(value)]")
}

func seconds(_ work: () throws -> Void) rethrows -> Double {
  try ContinuousClock().measure(work) / .seconds(1)
}

func secondsAwaiting(_ work: () async throws -> Void) async rethrows -> Double {
  let start = ContinuousClock.now
  try await work()
  return (.now - start) / .seconds(1)
}

/// A number from one of this process's tables in `/proc`.
func counter(_ name: String, in table: String) throws -> Double {
  let lines = try String(contentsOfFile: "/proc/self/\(table)", encoding: .utf8)
    .split(separator: "\n")
  let fields = lines.first { $0.hasPrefix("\(name):") }?.split(whereSeparator: \.isWhitespace)
  return fields.flatMap { Double($0[1]) } ?? .nan
}

/// Lines of text that come to `size` bytes.
func prose(size: Int) -> String {
  let line = "The quick brown fox jumps over the lazy dog, and then it rests.\n"
  return String(
    decoding: String(repeating: line, count: size / 64 + 1).utf8.prefix(size), as: UTF8.self)
}
