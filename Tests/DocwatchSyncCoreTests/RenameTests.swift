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

  @Test func aRecordCannotMoveAFileThatWasNotDeleted() {
    var laptop = Laptop()
    laptop.step(at: laptop.version("a b", at: 1, by: "laptop", ["laptop": 1]))
    let file = laptop.version("a b l", at: 10, by: "laptop", ["laptop": 10])
    laptop.otherFile = ("other.md", laptop.version("a b o", at: 2, by: "").id)
    laptop.findCopy(of: laptop.version("p a b", at: 5, by: ""), madeBy: "laptop", at: 11)
    var record = Record(path: "n.md")
    record.nodes = [file]
    record.nodes[0].notes.movedTo = "other.md"
    laptop.step(at: file) { ($0.peers, $0.records) = (["work"], ["work": record]) }
    let writes = laptop.effects.compactMap {
      if case .write(let path, _, _, _) = $0 { path } else { nil }
    }
    #expect(writes == ["n.md"] && laptop.written == "p a b l")
  }
}
