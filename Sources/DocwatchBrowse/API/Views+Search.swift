import DocwatchSearch
import DocwatchSystem
import DocwatchWorkspace

extension Views {
  private struct Results: Encodable {
    struct Result: Encodable {
      /// The file's name today.
      let path: String
      let version: Int
      let line: Int
      let text: String
      let came: Int
      let went: Int?
      let isFileGone: Bool
    }

    let results: [Result]
    let hasMore: Bool
  }

  func search() throws -> Response {
    guard let text = query["text"], !text.isEmpty else {
      throw Refusal(.undecodable, "Give a `text` to search for.")
    }
    let (pattern, limit) = (
      try LinePattern(BytePath(text), isLiteral: true, ignoresCase: true), try limit()
    )
    let passages = try workspace.passages(
      matching: pattern.matches, onlyGone: query["gone"] == "1", limit: limit + 1)
    let results = passages.prefix(limit).map { passage in
      Results.Result(
        path: workspace.shown(passage.found.path).description, version: passage.version.number,
        line: passage.found.line,
        text: Array(passage.lines.joined(separator: "\n".utf8)).shortened(to: 4000),
        came: passage.found.came.milliseconds, went: passage.found.went?.milliseconds,
        isFileGone: passage.isFileGone)
    }
    return try Response(json: Results(results: results, hasMore: passages.count > limit))
  }
}
