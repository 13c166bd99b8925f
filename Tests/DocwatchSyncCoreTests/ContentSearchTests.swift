import DocwatchFormats
import DocwatchHistory
import Foundation
import Testing

@testable import DocwatchSync

struct ContentSearchTests {
  @Test func contentsThatWereRefusedMakeRoomForOthers() {
    let versions = (1...40).map { version($0, by: "B") }
    let hashes = versions.compactMap(\.id.hash)
    var answer = Record(path: "n.md")
    answer.at = versions[0].id
    answer.supplies = hashes.prefix(16).map { Record.Supply(hash: $0, content: nil) }
    let search = ContentSearch(
      in: archive(of: [], as: FileSyntax(.markdown)), and: [answer], for: Graph(versions))

    #expect(hashes.compactMap(search.archive.content).isEmpty)
    #expect(search.wants == Array(hashes[16..<32]))
  }
}
