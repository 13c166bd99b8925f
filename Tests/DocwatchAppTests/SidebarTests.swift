import Docwatch
import DocwatchTesting
import Foundation
import TestSupport
import Testing

struct SidebarTests {
  @Test(arguments: [true, false])
  func entriesAndChangesNeedNoFileOpened(isReal: Bool) async throws {
    let place = try Place(isReal: isReal)
    try await place.write("1", to: "a.md")
    let folder = try place.container.folder("*.md")
    var changes = folder.changes.makeAsyncIterator()
    func next() async -> String? {
      await changes.next().map { "\($0.kind) \($0.from ?? "-") \($0.path) \($0.size ?? -1)" }
    }
    try await place.write("12", to: "a.md")
    #expect(await next() == "modified - a.md 2")
    let entry = try #require(folder.entries.first)
    #expect(entry.size == 2 && abs(entry.modified.timeIntervalSinceNow) < 600)
    try await folder.rename("a.md", to: "b.md")
    #expect(await next() == "renamed a.md b.md 2")
    try await folder.open("b.md").transact { $0 += "3" }
    #expect(await next() == "modified - b.md 3")
    try await place.rename("b.md", to: "b.txt")
    #expect(await next() == "deleted - b.md -1")
    #expect(folder.entries == [])
  }

  @Test func aReaderThatIsFarBehindStillArrivesAtTheListing() async throws {
    var random = SeededRandom()
    let files = InMemoryFiles()
    let folder = try files.container.folder("*")
    let changes = folder.changes
    for _ in 0..<3000 {
      let (path, other) = ("\(random.below(9))", "\(random.below(9))")
      switch random.below(3) {
      case 0: files.write(String(repeating: "x", count: random.below(99)), to: path)
      case 1: files.rename(path, to: other)
      default: files.remove(path)
      }
    }
    files.write("", to: "last")
    var (sizes, count) = ([String: Int](), 0)
    for await change in changes {
      count += 1
      #expect((sizes[change.from ?? change.path] == nil) == (change.kind == .created))
      if let from = change.from { sizes[from] = nil }
      sizes[change.path] = change.size
      if change.path == "last" { break }
    }
    #expect(sizes == Dictionary(uniqueKeysWithValues: folder.entries.map { ($0.path, $0.size) }))
    #expect(count < 1100)
  }

  @Test(arguments: [true, false])
  func bracesAreAlternatives(isReal: Bool) async throws {
    let place = try Place(isReal: isReal)
    for path in ["a.md", "b.json", "c.txt", "d/e.md", "{x}.md", "{y,z}"] {
      try await place.write("", to: path)
    }
    let patterns = ["*.{md,json}", "{d/*,{b,c}.*}", "{x}.md", #"\{y,z}"#, "[{]y,z}", "a{,b}.md"]
    #expect(
      try patterns.map { try place.container.folder($0).paths } == [
        ["a.md", "b.json", "{x}.md"], ["b.json", "c.txt", "d/e.md"], ["{x}.md"], ["{y,z}"],
        ["{y,z}"], ["a.md"],
      ])
    for pattern in ["*.{md,json", String(repeating: "{a,b}", count: 40), "{a,../b}"] {
      #expect(
        #expect(throws: DocwatchError.self) { try place.container.folder(pattern) }?.code
          == .invalidPath)
    }
  }

  @Test(arguments: [true, false], [true, false])
  func noLostEditTheAppsRenameCarriesEveryHandleAndWrapper(isReal: Bool, isFolder: Bool)
    async throws
  {
    let place = try Place(isReal: isReal) { $0.history = .on() }
    for path in ["old/a.md", "old/closed.md"] { try await place.write("text ", to: path) }
    let folder = try place.container.folder("**/*.md")
    @Document("old/a.md", in: place.container) var text
    let isolated = $text.isolated(to: ManualExecutor().executor)
    let shown = Recorder<String>()
    let token = $text.observe { shown.add($0.value) }
    text += "pending "
    if isFolder {
      try await folder.rename("old/", to: "new/er")
    } else {
      try await folder.rename("old/a.md", to: "new/er/a.md")
    }
    #expect(folder.paths == ["new/er/a.md", isFolder ? "new/er/closed.md" : "old/closed.md"])
    #expect(folder.path(of: isolated) == "new/er/a.md" && !shown.all.contains(""))
    #expect(try folder.open("new/er/a.md") === $text)
    text += "later"
    try await place.container.flush()
    #expect(
      (place.text(of: "old/a.md"), place.text(of: "new/er/a.md")) == (nil, "text pending later"))
    let log = try await $text.versions().map { "\($0.event) \($0.origin)" }
    #expect(log == ["modified app", "renamed app", "modified app", "found external"])
    if isFolder {
      let closed = try await folder.open("new/er/closed.md").versions()
      #expect(closed.map { "\($0.event) \($0.origin)" } == ["renamed app", "found external"])
    }
    token.cancel()
  }

  @Test func noLostEditTypingThroughRenamesRecreatesNoOldName() async throws {
    let sandbox = try Sandbox()
    let container = try sandbox.container { ($0.debounce, $0.maximumDelay) = (.zero, .zero) }
    let folder = try container.folder("*.md")
    try await folder.create("0.md")
    let note = try container.open("0.md", default: "")
    let typist = Task.detached {
      var count = 0
      while !Task.isCancelled {
        note.value += "x"
        count += 1
        try? await Task.sleep(for: .microseconds(200))
      }
      return count
    }
    for number in 1...8 { try await folder.rename("\(number - 1).md", to: "\(number).md") }
    typist.cancel()
    let count = await typist.value
    try await container.close()
    #expect((sandbox.names(), sandbox.read("w/8.md")?.count) == (["8.md"], count))
  }

  @Test(arguments: [true, false])
  func aRenameThatIsRefusedLeavesTheDocumentsWorking(isReal: Bool) async throws {
    let place = try Place(isReal: isReal)
    for path in ["notes/a/n.md", "notes/b/n.md"] { try await place.write("", to: path) }
    let folder = try place.container.folder("notes/**/*.md")
    let note = try folder.open("notes/a/n.md")
    var codes: [DocwatchError.Code?] = []
    for target in ["notes/b", "notes/a/inner", "elsewhere"] {
      codes.append(
        await #expect(throws: DocwatchError.self) {
          try await folder.rename("notes/a", to: target)
        }?.code)
    }
    try await place.write("", to: "other/file")
    await #expect(throws: DocwatchError.self) { try await folder.rename("other", to: "notes/c") }
    #expect(codes == [.alreadyExists, .invalidPath, .invalidPath])
    try await note.transact { $0 = "saved" }
    #expect(place.text(of: "notes/a/n.md") == "saved")
  }
}
