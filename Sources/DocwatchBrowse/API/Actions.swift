import DocwatchEngine
import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// Carries out one POST request. Each change of a file is made between two checkpoints, by which it can be undone.
struct Actions {
  /// The body of the request that takes an action back.
  struct Undo: Codable {
    var name: String?
    /// A version of the one file that it is limited to.
    var file: Int?
    /// A version that is to be flagged as overwritten again, with this base. Without one, its flag is to go again.
    var flagged: Int?
    var base: Int?
  }

  struct Report: Encodable {
    var message: String
    /// What was left as it is, and why.
    var remarks: [String] = []
    var undo: Undo?
  }

  static var all: [String: (Actions) -> () throws -> Report] {
    [
      "api/restore": Actions.restore, "api/restore-hunk": Actions.restoreHunk,
      "api/put-back": Actions.putBack,
      "api/settle": Actions.settle, "api/undo": Actions.undo,
    ]
  }

  let workspace: Workspace
  let body: Data

  private func restore() throws -> Report {
    struct Body: Decodable {
      let version: Int
    }
    let (version, file) = try source(JSONDecoder().decode(Body.self, from: body).version)
    let step = try workspace.planRestore(ofFile: file, to: .id(version.number))
    return try perform(
      "Restored \(workspace.shown(file)) as it was on \(version.time.asLocalTime)", on: file
    ) {
      try workspace.perform(step)
    }
  }

  private func restoreHunk() throws -> Report {
    struct Body: Decodable {
      let from: Int
      let to: Int
      let hunk: Int
    }
    let body = try JSONDecoder().decode(Body.self, from: body)
    let (old, new) = (try source(body.from), try source(body.to))
    return try perform("Took back one change in \(workspace.shown(new.file))", on: new.file) {
      try workspace.restore(hunk: body.hunk, from: old.version, to: new.version, in: new.file)
    }
  }

  private func putBack() throws -> Report {
    struct Body: Decodable {
      let version: Int
      /// From one.
      let line: UInt32
    }
    let body = try JSONDecoder().decode(Body.self, from: body)
    let (version, file) = try source(body.version)
    return try perform("Put a paragraph back into \(workspace.shown(file))", on: file) {
      try workspace.putBackParagraph(around: Int(body.line) - 1, of: version, in: file)
    }
  }

  private func settle() throws -> Report {
    struct Body: Decodable {
      enum Choice: String, Decodable {
        case mine, theirs, text
      }

      let id: String
      let mineHash: ContentHash?
      let theirsHash: ContentHash
      let choice: Choice
      let text: String?
    }
    let body = try JSONDecoder().decode(Body.self, from: body)
    let dispute = try workspace.dispute(inFolder: body.id)
    let settlement: Workspace.Settlement =
      switch (body.choice, body.text) {
      case (.mine, _): .mine
      case (.theirs, _): .theirs
      case (.text, let text?): .text(text)
      case (.text, nil): throw Refusal(.undecodable, "Give the `text`.")
      }
    var report = try perform("Settled \(workspace.shown(dispute.document))", on: dispute.document) {
      var result = try workspace.settle(
        dispute, with: settlement, seen: (body.mineHash, body.theirsHash))
      // The copy or the flag has gone, even if the file is as it was.
      result.add(.written)
      return result
    }
    if case .overwrite(let version, _) = dispute {
      report.undo = Undo(name: report.undo?.name, flagged: version.number, base: version.staleBase)
    }
    return report
  }

  private func undo() throws -> Report {
    let body = try JSONDecoder().decode(Undo.self, from: body)
    var report = Report(
      message:
        "Nothing is left to undo: that has been taken back, or a later change has replaced it.")
    if let name = body.name {
      let file = try body.file.map {
        try workspace.record.root.appending(workspace.version(inFolder: $0).bytePath)
      }
      let plan = try workspace.planUndo(
        of: .checkpoint(workspace.requireCheckpoint(named: name)),
        limitedTo: [file ?? workspace.folder])
      try workspace.requireInside(plan)
      var outcomes: [UndoOutcome] = []
      let checkpoint = try workspace.perform(
        plan, report: { outcome, _ in outcomes.append(outcome) })
      report.undo = checkpoint.map { Undo(name: $0.name) }
      let changed = Set(outcomes.filter(\.hasChanged).map(\.step.path))
      if let first = changed.first {
        let files =
          changed.count == 1 ? workspace.shown(first).description : changed.count.counting("file")
        report.message = "Undid the changes to \(files)."
      } else if !outcomes.isEmpty {
        report.message = "Nothing could be undone."
      }
      report.remarks = outcomes.flatMap(remarks)
    }
    if let flagged = try body.flagged.map(workspace.version(inFolder:)) {
      if let base = body.base {
        try workspace.flagAgain(flagged, base: workspace.version(inFolder: base).number)
      } else {
        try workspace.dismiss([flagged])
      }
      report.message = "The overwritten edit is \(body.base == nil ? "settled" : "listed") again."
      report.undo = Undo(name: report.undo?.name, flagged: flagged.number, base: flagged.staleBase)
    }
    return report
  }

  /// A version whose text is to be used, and where its file is now.
  private func source(_ number: Int) throws -> (version: DocumentVersion, file: BytePath) {
    let version = try workspace.version(inFolder: number)
    let file = try workspace.currentPath(of: version)
    try workspace.requireInside(version)
    try workspace.requireInside(file)
    return (version, file)
  }

  private func perform(_ deed: String, on file: BytePath, _ change: () throws -> SaveResult) throws
    -> Report
  {
    let (result, checkpoint) = try workspace.undoably(deed, change)
    guard result != .unchanged else {
      return Report(message: "\(workspace.shown(file)) has that already.")
    }
    return Report(
      message: deed + ".", remarks: remarks(on: result),
      undo: checkpoint.map { Undo(name: $0.name) })
  }

  private func remarks(on outcome: UndoOutcome) -> [String] {
    let name = workspace.shown(outcome.step.path)
    let left = outcome.remainder.map {
      "Left \(outcome.hasChanged ? "part of " : "")\(name): \($0)."
    }
    return [outcome.failure?.description, left].compactMap { $0 }
      + remarks(on: outcome.save ?? .unchanged)
  }

  private func remarks(on result: SaveResult) -> [String] {
    result.copies.map {
      "Another program wrote at the same moment. Its text is in \(workspace.shown($0))."
    }
  }
}
