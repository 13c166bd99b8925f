import Docwatch
import Foundation
import TestSupport
import Testing

struct ThreadTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @Test func moreFoldersThanWorkersSeeAnOpenFileGo() async throws {
    try sandbox.write("text", to: "w/n.md")
    let container = try sandbox.container()
    let folders = try (0..<80).map { _ in try container.folder("*.md") }
    let document = try folders[0].open("n.md")
    try await sandbox.run("rm w/n.md")
    try await eventually { folders.allSatisfy(\.isEmpty) && document.status == .missing }
    try await document.transact { $0 = "again" }
    #expect(sandbox.read("w/n.md") == "again")
  }

  /// Each thread is inside its own document's edit before any turns to the next one's.
  @Test(arguments: [2, 3], [false, true])
  func editsOfEachOthersDocumentsDoNotDeadlock(count: Int, firstIsATransaction: Bool) async throws {
    let container = try sandbox.container()
    let documents = try (0..<count).map { try container.open("\($0)", default: "middle\n") }
    let (inside, finished) = (Recorder<Int>(), Recorder<Int>())
    for index in documents.indices {
      let edit: @Sendable (inout String) -> Void = { text in
        inside.add(index)
        while inside.all.count < count { Threads.sleep(for: .milliseconds(1)) }
        documents[(index + 1) % count].value += "inner\n"
        text = "outer\n" + text
      }
      if index == 0, firstIsATransaction {
        Task {
          try await documents[0].transact(edit)
          finished.add(index)
        }
      } else {
        try Threads.start {
          documents[index].update(edit)
          finished.add(index)
        }
      }
    }
    try await eventually { finished.all.count == count }
    try await container.close()
    #expect(
      sandbox.names().map { sandbox.read("w/\($0)") }
        == Array(repeating: "outer\nmiddle\ninner\n", count: count))
  }
}
