import Docwatch
import Foundation
import TestSupport
import Testing

struct PrivateDescriptorTests {
  @Test func theTableHoldsNoneOfTheProcesssFiles() throws {
    let targets = try withPrivateDescriptors {
      try BytePath("/proc/thread-self/fd").entries.compactMap { try $0.linkTarget() }
    }
    #expect(targets == ["/", "/", "/"])
  }

  @Test func errorsAndInjectedFailuresCrossOver() {
    let failing: @Sendable (String) -> SystemError? = { _ in SystemError(EIO) }
    #expect(throws: SystemError(EIO)) {
      try SystemCalls.$interceptor.withValue(failing) {
        try withPrivateDescriptors { try FileStatus(of: "/") }
      }
    }
  }

  @Test func aBusyThreadHoldsUpNoOtherCaller() throws {
    #expect(try withPrivateDescriptors { try withPrivateDescriptors { 7 } } == 7)
  }

  /// The same numbers are in use in several tables at once, which ThreadSanitizer must overlook.
  @Test func eachTableReadsItsOwnFile() async throws {
    let (sandbox, results) = (try Sandbox(), Recorder<Bool>())
    for name in ["a", "b", "c", "d"] {
      try sandbox.write(name, to: name)
      let path = BytePath(sandbox.path(name))
      try Threads.start {
        let contents = try? withPrivateDescriptors {
          try (0..<500).map { _ in try path.contents(limit: 1) }
        }
        results.add(contents.map(Set.init) == [Data(name.utf8)])
      }
    }
    try await eventually { results.all.count == 4 }
    #expect(results.all == [true, true, true, true])
    withExtendedLifetime(sandbox) {}
  }
}
