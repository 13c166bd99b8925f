import Docwatch
import DocwatchTesting
import Foundation
import Testing

/// An app's own format writes its file afresh, so it cannot keep what is in no value.
struct OwnFormatTests {
  /// Equal by `name` alone, as many types are by their `id`.
  private struct Profile: Equatable {
    var name: String = ""
    var size: String = ""

    static func == (left: Profile, right: Profile) -> Bool { left.name == right.name }
  }

  /// Lines of `key=value`. Comments and unknown keys are skipped.
  private struct ProfileFormat: DocumentFormat {
    var merges: Bool = false

    func decode(_ data: Data) -> Profile {
      let pairs = String(decoding: data, as: UTF8.self).split(separator: "\n")
        .map { $0.replacing(" ", with: "").split(separator: "=").map(String.init) }
      func value(_ key: String) -> String { pairs.first { $0.first == key }?.last ?? "" }
      return Profile(name: value("name"), size: value("size"))
    }

    func encode(_ value: Profile) -> Data { Data("name=\(value.name)\nsize=\(value.size)\n".utf8) }

    func merge(base: Profile, mine: Profile, theirs: Profile) -> MergeResult<Profile> {
      merges
        ? MergeResult(Profile(name: mine.name, size: theirs.size))
        : MergeResult(mine, hasConflict: true)
    }
  }

  private let files: InMemoryFiles = InMemoryFiles(["p": "# old\nname=a\nsize=1\n"])

  private var copies: [String?] { files.paths.filter { $0 != "p" }.map(files.text) }

  private func save(
    against theirs: String, merges: Bool, policy: ConflictPolicy<Profile> = .keepBoth
  ) throws -> DocumentHandle<Profile> {
    let document = try files.container.open(
      "p", default: Profile(), format: ProfileFormat(merges: merges), onConflict: policy)
    document.value.name = "b"
    files.write(theirs, to: "p")
    files.clock.advance(by: .seconds(1))
    return document
  }

  @Test(arguments: [
    ("# old\n# why\nname=a\nsize=1\n", false), ("# old\nname=a\nsize=1\nunknown=1\n", false),
    ("# old\nsize=1\nname=a\n", false), ("# old\nname=a\nsize=2\n", false),
    ("# old\n# why\nname=a\nsize=1\n", true), ("# old\n# why\nname=a\nsize=2\n", true),
  ])
  func noLostEditWhatASaveWouldEraseIsKept(theirs: String, merges: Bool) throws {
    let document = try save(against: theirs, merges: merges)
    #expect(copies == [theirs] && document.status == .conflicted)
    #expect(files.text(of: "p")?.hasPrefix("name=b\n") == true)
  }

  @Test(arguments: ["# old\nname=a\nsize=2\n", "name = a\nsize = 2\n"])
  func anEditOfValuesAloneMerges(theirs: String) throws {
    let document = try save(against: theirs, merges: true)
    #expect((files.text(of: "p"), document.status, copies) == ("name=b\nsize=2\n", .saved, []))
  }

  @Test func preferringMineDropsItAsAsked() throws {
    #expect(
      try save(against: "# why\nname=a\nsize=1\n", merges: false, policy: .preferMine).status
        == .saved)
  }

  @Test func noLostEditNorAgainstAnEditThatWasSetAside() async throws {
    files.saveFailure = .noSpace
    try files.container.open("p", default: Profile(), format: ProfileFormat()).value.name = "b"
    await files.relaunch()
    files.saveFailure = nil
    files.write("# why\nname=a\nsize=1\n", to: "p")
    let document = try files.container.open("p", default: Profile(), format: ProfileFormat())
    #expect(document.value.name == "b" && copies == ["# why\nname=a\nsize=1\n"])
  }

  @Test func noLostEditNorWhenADisplacedFileIsCarriedOver() throws {
    let codec = Codec(format: ProfileFormat(merges: true), default: Profile())
    let texts = ["name=a\nsize=1\n", "# why\nname=b\nsize=1\n", "name=a\nsize=2\n"].map {
      Data($0.utf8)
    }
    let merged = try #require(
      try codec.merge(
        contents: texts[1], and: texts[2], from: texts[0], for: "p", as: FileSyntax(.text)))
    #expect(
      String(decoding: merged.value, as: UTF8.self) == "# why\nname=b\nsize=2\n"
        && !merged.hasConflict)
  }

  @Test func anEncoderThatNeverRepeatsItselfDoesNotMakeAnEqualValueAnEdit() throws {
    struct Stamped: DocumentFormat {
      func decode(_ data: Data) -> [String] { [String(decoding: data.prefix(1), as: UTF8.self)] }
      func encode(_ value: [String]) -> Data { Data("\(value[0]) \(UUID())".utf8) }
    }
    let document = try files.container.open("p", default: [""], format: Stamped())
    document.value = document.value.map { $0 }
    #expect(document.status == .saved)
  }

  @Test func editsThatEqualityHidesAreSavedAndPublished() throws {
    let document = try files.container.open("p", default: Profile(), format: ProfileFormat())
    let sizes = Guarded<[String]>([])
    let token = document.observe { change in sizes.withLock { $0.append(change.value.size) } }
    files.write("name=a\nsize=2\n", to: "p")
    document.value.size = "3"
    files.clock.advance(by: .seconds(1))
    #expect(sizes.withLock { $0 } == ["1", "2", "3"] && files.text(of: "p") == "name=a\nsize=3\n")
    token.cancel()
  }
}
