import DocwatchEngine
import DocwatchFormats
import DocwatchHistory
import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

/// An edit that is not in its file, and that a person has to decide about.
package enum Dispute: Equatable {
  case conflict(Conflict)
  /// `file` is where the version's file is now.
  case overwrite(DocumentVersion, file: BytePath)

  package var document: BytePath {
    switch self {
    case .conflict(let conflict): conflict.document
    case .overwrite(_, let file): file
    }
  }

  /// The files that hold its sides.
  package var files: [BytePath] {
    if case .conflict(let conflict) = self { [document, conflict.copy] } else { [document] }
  }

  /// It stays the same for as long as the dispute lasts, and has no path in it.
  package var id: String {
    switch self {
    case .conflict(let conflict):
      String(ContentHash(of: Data(conflict.copy.bytes)).description.prefix(16))
    case .overwrite(let version, _): version.id
    }
  }
}

/// The contents between which a person chooses.
package struct DisputedContents {
  /// Past this many bytes a side, they are only taken whole.
  package static let largestEditable: Int = 2 << 20

  package let base: Data?
  /// Whether that is guessed from the contents.
  package let isBaseInferred: Bool
  /// What the file holds; nil if it is gone.
  package let mine: Data?
  package let theirs: Data
  fileprivate let syntax: FileSyntax

  /// Nil unless both sides are Unicode text that is not too large.
  package var parts: [MarkedMerge.Part]? {
    guard let mine else { return nil }
    let sides = [[UInt8](mine), [UInt8](theirs)]
    // A text box would turn a lone carriage return into a line feed.
    guard
      sides.allSatisfy({
        $0.count <= Self.largestEditable && (try? TextEncoding(of: $0).decode($0)) != nil
          && FileDiff.text(of: $0).map(LineEnds.normalize)?.contains(.carriageReturn) == false
      })
    else { return nil }
    return MarkedMerge.parts(base: base.map { [UInt8]($0) }, sides: sides) { markers in
      if let base {
        let outcome = Fork(mine, against: theirs, syntax: syntax.keepingBoth).merge(from: base)
        if outcome.isComplete { return [UInt8](outcome.content) }
        var options = MergeOptions()
        options.markers = markers
        let marked = syntax.keepingBoth.merge([[UInt8](base)] + sides, options: options)
        // With no overlap to show, the trouble is a line that would be there twice. Each difference is then a choice.
        if marked.conflicts > 0 { return marked.bytes }
      }
      return FileDiff.marked(ours: sides[0], theirs: sides[1], with: markers)
    }
  }
}

extension Workspace {
  package enum Settlement {
    case mine, theirs
    /// UTF-8 with line feeds. The file keeps its encoding and line ends.
    case text(String)
  }

  package func disputes() throws -> [Dispute] {
    try conflicts().map(Dispute.conflict)
      + overwritten(in: folder).map { .overwrite($0.version, file: $0.file) }
  }

  /// The versions that hold the two sides, if history has their contents.
  package func versions(of dispute: Dispute) throws -> (
    mine: DocumentVersion?, theirs: DocumentVersion?
  ) {
    func newest(_ file: BytePath) throws -> DocumentVersion? {
      try store.read { try $0.newest(at: historyPath(of: file)) }.flatMap {
        $0.hasContent ? $0 : nil
      }
    }
    switch dispute {
    case .overwrite(let version, let file): return (try newest(file), version)
    case .conflict(let conflict): return (try newest(conflict.document), try newest(conflict.copy))
    }
  }

  /// Who wrote each side, and when.
  package func authors(of dispute: Dispute) throws -> (mine: ConflictSide?, theirs: ConflictSide?) {
    let versions = try versions(of: dispute)
    let known =
      if case .conflict(let conflict) = dispute { try sides(of: conflict) } else { (nil, nil) }
      as (ConflictSide?, ConflictSide?)
    return (
      known.0 ?? versions.mine.map(ConflictSide.init),
      known.1 ?? versions.theirs.map(ConflictSide.init)
    )
  }

  /// Whether history will have both sides once it is settled. An ignored document is not recorded.
  package func isRecorded(_ dispute: Dispute) -> Bool {
    if case .conflict(let conflict) = dispute {
      undoForResolving(conflict) == .required
    } else {
      true
    }
  }

  /// A conflict's base may have to be inferred, which takes long.
  package func contents(of dispute: Dispute, withBase: Bool = true) throws -> DisputedContents {
    let mine = try editor.files.read(dispute.document)?.content
    let syntax = editor.syntax(of: dispute.document)
    switch dispute {
    case .overwrite(let version, _):
      let sides = try store.read { try $0.sides(ofLost: version) }
      return DisputedContents(
        base: sides.base, isBaseInferred: false, mine: mine, theirs: sides.lost, syntax: syntax)
    case .conflict(let conflict):
      guard let seen = try editor.readCopy(conflict.copy) else {
        throw DocwatchError(.notFound, cannot: "read", shown(conflict.copy), "it is gone")
      }
      let base = try mine.flatMap {
        withBase ? try ancestor(of: conflict, seen: seen, document: $0) : nil
      }
      return DisputedContents(
        base: base, isBaseInferred: try origins(of: conflict)?.base == nil, mine: mine,
        theirs: seen.content, syntax: syntax)
    }
  }

  /// `seen` are the hashes of the sides as the person saw them. What has been saved to the file since is kept, or
  /// if it is in the same place, this throws and changes nothing.
  package func settle(
    _ dispute: Dispute, with settlement: Settlement, seen: (mine: ContentHash?, theirs: ContentHash)
  )
    throws -> SaveResult
  {
    do {
      let now = try contents(of: dispute, withBase: false)
      let start = try seen.mine.flatMap { hash in
        try now.mine.map(ContentHash.init(of:)) == hash
          ? now.mine : store.read { try $0.content(hash) }
      }
      guard ContentHash(of: now.theirs) == seen.theirs, (start == nil) == (seen.mine == nil) else {
        throw Refusal.changedMeanwhile
      }
      var chosen = now.theirs
      switch settlement {
      case .mine: return try resolve(dispute, as: .mine, theirs: now.theirs)
      case .theirs: break
      case .text(let text):
        chosen = Data(FileDiff.file(of: Array(text.utf8), like: [UInt8](start ?? now.theirs)))
        try now.syntax.requireNoWorse(chosen, than: start ?? now.theirs)
      }
      guard (now.mine == nil) == (start == nil) else {
        throw Refusal(
          .busy,
          start == nil
            ? "it has been created again meanwhile" : "it was deleted or renamed meanwhile")
      }
      // Before the file's mode is touched.
      if let start, let mine = now.mine, mine != start,
        now.syntax.mergeCleanly(base: start, chosen, mine) == nil
      {
        throw Refusal.changedInTheSamePlace
      }
      return try resolve(dispute, as: .combined(chosen, from: start ?? Data()), theirs: now.theirs)
    } catch {
      throw DocwatchError(cannot: "settle", shown(dispute.document), error)
    }
  }

  private func resolve(_ dispute: Dispute, as resolution: FileEditor.Resolution, theirs: Data)
    throws -> SaveResult
  {
    switch dispute {
    case .conflict(let conflict):
      guard let copy = try editor.readCopy(conflict.copy), copy.content == theirs else {
        throw Refusal.changedMeanwhile
      }
      return try editor.resolve(
        conflict, seen: copy, as: resolution, undo: undoForResolving(conflict))
    case .overwrite(let version, let file):
      if case .combined = resolution { try narrow(file, toReadersOf: version) }
      let result = try editor.save(
        resolution, to: file, theirs: theirs, undo: .required, permissions: 0o600)
      try dismiss([version])
      return result
    }
  }

  /// Takes back `dismiss`. `base` is what the version's `staleBase` was.
  package func flagAgain(_ version: DocumentVersion, base: Int) throws {
    try store.write { try $0.flagOverwrite(of: version.number, base: base) }
  }
}
