import DocwatchFormats
import DocwatchSystem
import Foundation
import Testing

struct LayerStackTests {
  private struct Config: Codable, Equatable {
    enum Output: Codable, Equatable {
      case console
      case file(path: String)
    }

    struct TLS: Codable, Equatable {
      var key: String
      var client: [String: String]?
    }

    var output: Output = .console
    var limits: [String: Int] = [:]
    var tls: TLS?
  }

  private func stack(_ contents: LayerContent...) throws -> LayerStack<Config> {
    let options = CodingOptions(unknownKeys: .refuse) { try $0.rename("caps", to: "limits") }
    return try LayerStack(contents, format: keyedFormat("yaml", options, default: Config()))
  }

  @Test func aCaseReplacesACaseAndABlankTableReplacesNothing() throws {
    let stack = try stack(
      .file("low", Data("caps:\n  a: 1\n".utf8)),
      .file("high", Data("limits:\n  # a: 2\noutput:\n  file: {path: 1.10}\n".utf8)))
    #expect(stack.value == Config(output: .file(path: "1.10"), limits: ["a": 1]))
    #expect(stack.source(ofKey: "limits.a") == .file(path: "low", line: 2))
  }

  @Test func variablesMakeUpAnOptionalTableInAnyOrder() throws {
    let stack = try stack(.variables(["A_TLS_CLIENT_CA": "c", "A_TLS_KEY": "k"], prefix: "A_"))
    #expect(stack.value.tls == Config.TLS(key: "k", client: ["ca": "c"]))
  }
}
