import DocwatchHistory
import DocwatchMerge
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// Conflicts and overwrites.
extension Views {
  private struct Summary: Encodable {
    struct Side: Encodable {
      let author: AuthorJSON
      let time: Int
    }

    let id: String
    let path: String
    /// Nil for an overwrite.
    let copy: String?
    let mine: Side?
    let theirs: Side?
  }

  private struct Details: Encodable {
    /// Agreed text, or an overlap.
    struct Part: Encodable {
      var text: String?
      var base: String?
      var mine: String?
      var theirs: String?
    }

    let summary: Summary
    let mineHash: ContentHash?
    let theirsHash: ContentHash
    /// The versions that hold the two sides, where history has them.
    let mineVersion: Int?
    let theirsVersion: Int?
    /// Nil if a side can only be taken whole.
    let parts: [Part]?
    let isBaseInferred: Bool
    let canBeUndone: Bool
  }

  func disputes() throws -> Response {
    try Response(json: workspace.disputes().map(summary))
  }

  func dispute() throws -> Response {
    let dispute = try workspace.dispute(inFolder: query["id"] ?? "")
    let contents = try workspace.contents(of: dispute)
    func text(_ bytes: [UInt8]) -> String { String(decoding: bytes, as: UTF8.self) }
    let parts = contents.parts?.map { part in
      switch part {
      case .agreed(let bytes): Details.Part(text: text(bytes))
      case .overlap(let base, let mine, let theirs):
        Details.Part(base: base.map(text), mine: text(mine), theirs: text(theirs))
      }
    }
    let versions = try workspace.versions(of: dispute)
    return try Response(
      json: Details(
        summary: summary(of: dispute), mineHash: contents.mine.map(ContentHash.init(of:)),
        theirsHash: ContentHash(of: contents.theirs), mineVersion: versions.mine?.number,
        theirsVersion: versions.theirs?.number, parts: parts,
        isBaseInferred: contents.isBaseInferred,
        canBeUndone: workspace.isRecorded(dispute)))
  }

  private func summary(of dispute: Dispute) throws -> Summary {
    let authors = try workspace.authors(of: dispute)
    let sides = [authors.mine, authors.theirs].map { side in
      side.map { Summary.Side(author: AuthorJSON($0), time: $0.time.milliseconds) }
    }
    var copy: String?
    if case .conflict(let conflict) = dispute { copy = workspace.shown(conflict.copy).description }
    return Summary(
      id: dispute.id, path: workspace.shown(dispute.document).description, copy: copy,
      mine: sides[0], theirs: sides[1])
  }
}
