import Docwatch
import Glibc

package struct TestFailure: Error, CustomStringConvertible {
  package let description: String

  package init(_ description: String) {
    self.description = description
  }
}

/// ThreadSanitizer makes a program about ten times slower.
private let longestWait: Duration = .seconds(dlsym(nil, "__tsan_init") == nil ? 60 : 300)

/// Waits for a condition that the kernel or another process brings about. The deadline only keeps
/// a failing test from hanging.
package func eventually(
  _ what: @autoclosure () -> String = "the condition", file: String = #fileID, line: Int = #line,
  _ condition: () async throws -> Bool
) async throws {
  let deadline = ContinuousClock.now + longestWait
  while try await !condition() {
    guard .now < deadline else { throw TestFailure("\(file):\(line): timed out on \(what())") }
    try await Task.sleep(for: .milliseconds(2))
  }
}

/// Collects values from any thread.
package final class Recorder<Element: Sendable>: Sendable {
  private let elements: Guarded<[Element]> = Guarded([])

  package init() {}

  package var all: [Element] { elements.withLock { $0 } }

  @Sendable package func add(_ element: Element) {
    elements.withLock { $0.append(element) }
  }

  /// What has been added since the last call.
  package func take() -> [Element] {
    elements.withLock { elements in
      defer { elements = [] }
      return elements
    }
  }
}
