import DocwatchSystem
import Testing

@testable import DocwatchSync

struct RenameTests {
  /// On Syncthing 2 the phone's deletion can win, and the edit can bring the file back before the new name arrives.
  @Test func anEditFollowsARenameThatShowsLate() {
    var laptop = Laptop()
    let original = laptop.version("a b", at: 1, by: "laptop", ["laptop": 1])
    laptop.step(at: original)
    laptop.step(at: laptop.version("a b l", at: 10, by: "laptop", ["laptop": 10]))
    let gone = Version.ID(hash: nil, modified: original.id.modified + .seconds(20))
    laptop.step(at: Version(id: gone, author: "phone", vector: ["laptop": 1, "phone": 20]))
    #expect(laptop.written == "a b l")
    laptop.otherFile = ("new.md", original.id)
    laptop.step(at: laptop.version("a b l", at: 30, by: "laptop", ["laptop": 30, "phone": 20])) {
      $0.renamed = FileObservation.RenameCandidate(path: "new.md", id: original.id, author: "phone")
    }
    let writes = laptop.effects.compactMap { effect in
      if case .write(let path, let content, _, _) = effect { (path, content != nil) } else { nil }
    }
    #expect(
      writes.elementsEqual([("new.md", true), ("n.md", false)], by: ==) && laptop.written == "a b l"
    )
  }
}
