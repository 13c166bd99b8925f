import Foundation
import Testing

@testable import DocwatchSync

struct StoredStateTests {
  @Test func aStateOfTheFirstReleaseOpensWhole() throws {
    let (agreed, own, merged) = (id("a", at: 1), id("b", at: 2), id("c", at: 0))
    func json(_ id: Version.ID) throws -> String {
      String(decoding: try JSONEncoder().encode(id), as: UTF8.self)
    }
    let stored = try """
    {"format":1,"current":\(json(own)),"stamp":7,"unmerged":[\(json(own))],"settledCounter":3,"beganAt":1,
     "seenAt":2,"mayHaveLostSave":false,"absorbed":[\(json(merged))],
     "intent":{"hash":"\(#require(merged.hash))","includes":[\(json(agreed))]},
     "nodes":[
      {"id":\(json(agreed)),"author":"B","vector":{"B":3},"isExact":false,"includes":[],"isAgreed":true},
      {"id":\(json(own)),"author":"A","after":\(json(agreed)),"isExact":true,"includes":[],"isAgreed":false}]}
    """
    let state = try JSONDecoder().decode(FileState.self, from: Data(stored.utf8))
    #expect(
      state.current == own && state.agreed == agreed && state.held == [own] && state.stamp == 7)
    #expect(state.hasNews && state.intent?.includes == [agreed])
    #expect(Set(Graph(state.nodes).ancestors(of: [own])) == [own, agreed, merged])
    #expect(try JSONDecoder().decode(FileState.self, from: JSONEncoder().encode(state)) == state)
    #expect(throws: DecodingError.self) {
      try JSONDecoder().decode(
        FileState.self, from: Data(stored.replacing("\"format\":1", with: "\"format\":2").utf8))
    }
  }
}
