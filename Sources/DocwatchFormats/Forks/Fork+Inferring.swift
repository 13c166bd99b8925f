import DocwatchMerge
import FoundationEssentials

/// Merging where nothing proves what the two versions started from. A guess must never cost text.
extension Fork {
  /// An earlier version of one side, which the other side may have started from.
  package struct Candidate {
    package enum Past {
      /// It was written in one go, so the other side has had all of it or none.
      case oneSave
      /// These came before it, and there may have been versions between that are not known.
      case after([Data])
      /// The file was created with it.
      case none
    }

    let content: Data
    let past: Past
    /// Whether the other side's device is known to have had it. Its editor may still have shown an earlier one.
    package var wasDelivered: Bool = false

    package init(_ content: Data, past: Past) {
      (self.content, self.past) = (content, past)
    }
  }

  /// A base that can be tried.
  private struct Guess {
    let content: Data
    /// The words that one side has and the other lacks, and that a merge from this base would drop.
    let dropped: Set<UInt64>
    /// How many letters the other side would have written and deleted since.
    let distance: Int
    /// False for one that is made up of lines, in a file that could not be read like that.
    let isUsable: Bool
    /// Whether it is a version that somebody has saved, and is not made up.
    let isRecorded: Bool
  }

  /// How many bases are tried before the edits count as overlapping.
  private static let attempts: Int = 3
  /// So many letters in one line are more than a template has before a gap that is filled in.
  private static let paragraph: Int = 60
  /// Two new lines do not have so many letters in common by chance.
  private static let sharedParagraph: Int = 120
  /// A line that is shorter is no beginning of a sentence.
  private static let lineStart: Int = 12

  /// Merges against the ancestor that the content points to. Say that the laptop has saved `a`, then
  /// `a b`, then `a b c`, and the phone's version turns up:
  ///
  /// | Phone   | Plausible ancestors | Result    | Why                                              |
  /// |---------|---------------------|-----------|--------------------------------------------------|
  /// | `a b p` | `a b`               | `a b c p` | It cannot have written `b` by chance             |
  /// | `b p`   | `a b`               | `b c p`   | Each plausible ancestor has `a`: it was deleted  |
  /// | `a p`   | `a`, `a b`          | `a b c p` | It may have deleted `b`, or never had it: kept   |
  ///
  /// - Parameters:
  ///   - winners: The winner's ancestors, oldest first, from the last that both sides are known to share.
  ///   - losers: The same for the loser.
  ///   - shared: That last one, if there is one.
  ///   - areBothNew: Whether each side is known to have created the file.
  package func merge(
    inferringFrom winners: [Candidate], _ losers: [Candidate] = [], shared: Data? = nil,
    areBothNew: Bool = false
  ) -> Outcome {
    guard !syntax.isWhole, let mine = Self.text(winner), let theirs = Self.text(loser) else {
      return unmerged()
    }
    let phrases = [Phrases(mine), Phrases(theirs)]
    let disputed = phrases[0].words.symmetricDifference(phrases[1].words)
    var searches = [(winners, theirs, phrases[1]), (losers, mine, phrases[0])].map {
      all, text, phrases in
      (first: all.first, found: plausible(all, for: text), text: text, phrases: phrases)
    }
    // If only one side offers an ancestor that is newer than the shared one, only its candidates count.
    let hasLed = searches.map { $0.found.first?.content != $0.first?.content }
    if hasLed[0] != hasLed[1] { searches.remove(at: hasLed[0] ? 1 : 0) }

    var guesses: [Guess] = []
    for search in searches {
      func add(_ content: Data, isUsable: Bool, isRecorded: Bool = false) {
        let own = Phrases(Self.text(content) ?? [])
        let distance =
          search.phrases.letters(missingFrom: own) + own.letters(missingFrom: search.phrases)
        guesses.append(
          Guess(
            content: content, dropped: disputed.intersection(own.words), distance: distance,
            isUsable: isUsable, isRecorded: isRecorded))
      }
      for candidate in search.found {
        if case .none = candidate.past, !areRelated(Self.text(candidate.content) ?? [], search.text)
        {
          return unmerged()
        }
        add(candidate.content, isUsable: true, isRecorded: true)
        for text in unrecorded(
          before: candidate, among: search.found, on: search.text, shared: shared,
          areBothNew: areBothNew)
        {
          add(Data(text), isUsable: text.isEmpty || isProse && Self.isPlain(candidate.content))
        }
      }
    }
    guard let nearest = guesses.min(by: { $0.distance < $1.distance }) else { return unmerged() }
    let agreed = guesses.reduce(nearest.dropped) { $0.intersection($1.dropped) }
    var safe = guesses.reversed().filter { $0.isUsable && $0.dropped == agreed }
    // A base without `price 10` would turn two edits of that line into two new lines.
    if !areBothNew, safe.contains(where: \.isRecorded) { safe.removeAll { !$0.isRecorded } }
    let known = Set(nearest.content.split(separator: .lineFeed).map { [UInt8]($0)[...].trimmed })
    var outcomes: [Outcome] = []
    for guess in safe.sorted(by: { $0.distance < $1.distance }).prefix(Self.attempts) {
      let outcome = merge(from: guess.content) {
        $0.letterCount >= (known.contains($0) ? 1 : Phrases.coincidence)
      }
      if outcome.isComplete { return outcome }
      outcomes.append(outcome)
    }
    return outcomes.first ?? unmerged()
  }

  /// Merges two versions of which nothing earlier is known: shared lines once, and all others of both.
  ///
  /// - Parameter areBothNew: Whether each side has created the file, as from one template. If not, two lines
  ///   that are much alike are an old and a new wording, and nobody can tell which is which.
  package func mergeWithoutAncestor(areBothNew: Bool) -> Outcome {
    guard !syntax.isWhole, let mine = Self.text(winner), let theirs = Self.text(loser),
      areRelated(mine, theirs)
    else { return unmerged() }
    if mine[...].isBlank || theirs[...].isBlank {
      return merge(from: theirs[...].isBlank ? loser : winner)
    }
    guard isProse || [.lines, .csv].contains(syntax.kind) else { return merge(from: Data()) }
    let lines = SharedLines(mine, theirs)
    guard Self.isPlain(winner), Self.isPlain(loser), areBothNew || !lines.haveAnEditedLine else {
      return unmerged()
    }
    return merge(from: Data(lines.ancestor())) { $0.letterCount > 0 }
  }

  /// Whether a version has added some text to earlier ones, and a content has not a phrase of that.
  package static func content(
    _ content: Data, hasNothingThatIsNewIn version: Data, since earlier: [Data]
  ) -> Bool {
    let phrases = ([content, version] + earlier).map { Phrases(text($0) ?? []).triples }
    let new = phrases[1].keys.filter { triple in phrases[2...].allSatisfy { $0[triple] == nil } }
    return !new.isEmpty && new.allSatisfy { phrases[0][$0] == nil }
  }

  /// One that was delivered is plausible even if the text has a line again that it had deleted. And an earlier one is
  /// not, if the text has all that has changed since.
  private func plausible(_ candidates: [Candidate], for text: [UInt8]) -> [Candidate] {
    let known = candidates.lastIndex(where: \.wasDelivered)
    let evidence = evidence(in: text, for: candidates, delivered: known)
    let best = Self.bestExplanations(candidates, of: evidence) { index in
      guard let known, index < known, candidates[index].content != candidates[known].content else {
        return true
      }
      return !syntax.content(
        Data(text), hasEditFrom: candidates[index].content, to: candidates[known].content)
    }
    guard let known, !best.contains(where: { $0 >= known }) else {
      return best.map { candidates[$0] }
    }
    return (best + [known]).map { candidates[$0] }
  }

  /// The phrases of a text that can show what it was made from. A line that is only like one of a candidate's cannot: two
  /// people add two links to one site, or `a present for Ann` and `a present for Tom`. That leaves the lines that some
  /// candidate has too, those that go on with a sentence of the oldest, paragraphs that are mostly known, and the
  /// phrases of the version that was delivered.
  private func evidence(in text: [UInt8], for candidates: [Candidate], delivered: Int?) -> Phrases {
    let lines = text[...].lines
    var unknown = Set(lines.map(\.trimmed))
    let begun = (candidates.first.flatMap { Self.text($0.content) } ?? [])[...].lines.map(\.trimmed)
      .filter {
        $0.letterCount > 0 && $0.last?.isAny(of: ":?") == false && !unknown.contains($0)
      }
    for candidate in candidates where !unknown.isEmpty {
      unknown.subtract((Self.text(candidate.content) ?? [])[...].lines.lazy.map(\.trimmed))
    }
    let starts = Dictionary(grouping: begun) { $0.prefix(Self.lineStart) }
    unknown = unknown.filter { line in
      starts[line.prefix(Self.lineStart)]?.contains { line.starts(with: $0) } != true
    }
    let hasRecords = [.lines, .csv].contains(syntax.kind)
    var long = unknown.filter { !hasRecords && $0.count >= Self.sharedParagraph }.map {
      ($0, Phrases(Array($0)))
    }
    for candidate in candidates.reversed() where !long.isEmpty {
      let own = Phrases(Self.text(candidate.content) ?? [])
      long.removeAll { line, phrases in
        own.hasMuch(of: phrases.triples, atLeast: Self.sharedParagraph)
          && unknown.remove(line) != nil
      }
    }
    var evidence = Phrases(
      Array(lines.filter { !unknown.contains($0.trimmed) }.joined(separator: [.lineFeed])))
    if let had = delivered.flatMap({ Self.text(candidates[$0].content) }) {
      evidence.add(triplesOf: Phrases(text), alsoIn: Phrases(had))
    }
    return evidence
  }

  /// The indices of the candidates that leave the least of a text unexplained, give or take a coincidence. One is left out
  /// if `isPossible` rejects it, or if an earlier one that is left in explains more: a line that was deleted here has not been
  /// typed again there.
  private static func bestExplanations(
    _ candidates: [Candidate], of text: Phrases, isPossible: (Int) -> Bool
  ) -> [Int] {
    let unexplained = candidates.map { candidate in
      Self.text(candidate.content).map { text.letters(missingFrom: Phrases($0)) }
    }
    guard let least = unexplained.compactMap({ $0 }).min() else { return [] }
    var earlier: Set<Set<UInt64>> = []
    return unexplained.enumerated().compactMap { index, letters in
      guard let letters, letters < least + least / 50 + Phrases.coincidence, isPossible(index)
      else { return nil }
      let missing = text.triples(missingFrom: Phrases(Self.text(candidates[index].content) ?? []))
      if earlier.contains(where: missing.isStrictSuperset) { return nil }
      earlier.insert(missing)
      return index
    }
  }

  /// What the other side may have started from instead: the candidate with only a part of what it has
  /// brought, or the template that it was made from.
  private func unrecorded(
    before candidate: Candidate, among plausible: [Candidate], on other: [UInt8], shared: Data?,
    areBothNew: Bool
  )
    -> [[UInt8]]
  {
    guard let text = Self.text(candidate.content) else { return [] }
    switch candidate.past {
    case .oneSave: return []
    case .none:
      guard isProse else { return areBothNew ? [[]] : [] }
      let (lines, phrases) = (SharedLines(text, other), Phrases(other))
      guard areBothNew || lines.shareOnlyATemplate else { return [] }
      // A paragraph that both have, but for some words, has not been written twice. A prompt can come from the template.
      return [
        lines.ancestor { line in
          let answer = line.split { $0.isAny(of: ":?") }.last ?? []
          return !areBothNew
            && phrases.hasMuch(of: Phrases(Array(answer)).triples, atLeast: Self.paragraph)
        }
      ]
    case .after(let parents):
      let (lines, phrases) = (SharedLines(text, other), Phrases(other))
      let certain = (shared.flatMap(Self.text) ?? [])[...].lines.map(\.trimmed)
      // If a parent explains as much, its own past tells how much of it the other side has had.
      let enough = parents.filter { parent in plausible.contains { $0.content == parent } }
      return (enough.isEmpty ? parents : enough).map { parent in
        let old = Self.text(parent) ?? []
        let (oldLines, oldPhrases) = (Set(old[...].lines.map(\.trimmed) + certain), Phrases(old))
        // The other side has had a new line if it has much of its wording, and not just a common phrase.
        return lines.ancestor { line in
          if oldLines.contains(line.trimmed) { return true }
          let new = Phrases(Array(line)).triples.filter { oldPhrases.triples[$0.key] == nil }
          return phrases.hasMuch(of: new, atLeast: Phrases.coincidence)
        }
      }
    }
  }

  private func areRelated(_ first: [UInt8], _ second: [UInt8]) -> Bool {
    // Programs share lines such as `#!/bin/sh` or `import sys`. A note begins with a title or an item.
    let mayBeProgram =
      syntax.kind == .text && isProse
      && first.first.map { $0 < 0x80 && !$0.isAny(of: "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") }
        == true
    if !mayBeProgram, SharedLines(first, second).areRelated { return true }
    // All of a file with keys can be on one line, and so can a short note.
    let (mine, theirs) = (Phrases(first).words, Phrases(second).words)
    let (shared, fewest) = (mine.intersection(theirs).count, min(mine.count, theirs.count))
    return isProse ? 3 * shared >= 2 * fewest : 3 * shared >= fewest
  }

  private static func text(_ content: Data) -> [UInt8]? { FileDiff.text(of: [UInt8](content)) }

  /// Whether a text that is put together from its lines has the same encoding.
  private static func isPlain(_ content: Data) -> Bool {
    [.utf8, .utf8WithMark].contains(TextEncoding(of: [UInt8](content)))
  }
}
