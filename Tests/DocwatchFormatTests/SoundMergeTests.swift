import DocwatchFormats
import TestSupport
import Testing

/// The guarantee "Sound merge", on random edits of a `Board` in each syntax.
@Suite struct SoundMergeTests {
  /// Where a mark stands: the name of its group, and the other marks of its entry.
  private struct Finding {
    var group: String?
    var entry: [String]
  }

  @Test(arguments: Notation.allCases)
  func soundMergeLosesDoublesRevivesAndMisplacesNoMark(notation: Notation) throws {
    var random = SeededRandom()
    let tally = Tally(expecting: notation.edits)
    let total = rounds(250)
    var (clean, wrong) = (0, 0)
    for _ in 0..<total where wrong < 3 {
      let base = Board(random: &random)
      let boards =
        [base]
        + [1, 2].map {
          base.edited(side: $0, by: notation.edits, random: &random, tally: tally)
        }
      let texts = boards.map(notation.text)
      let merged = mergeFiles(texts, as: syntax(of: notation.rawValue))
      guard merged.conflicts == 0 else {
        #expect(merged.text.contains("<<<<<<< ours\n") && !merged.text.contains("\0"), "\(texts)")
        continue
      }
      clean += 1
      guard let fault = try fault(in: merged.text, of: boards, texts: texts, notation) else {
        continue
      }
      wrong += 1
      Issue.record("\(fault)\n\((texts + [merged.text]).joined(separator: "-----\n"))")
    }
    print("\(notation): \(clean) of \(total) merges are clean")
    // The sides make two edits each, in about ten items, so a good part truly overlap.
    #expect(100 * clean >= 55 * total)
    try tally.requireEveryKind()
  }

  private func fault(in merged: String, of boards: [Board], texts: [String], _ notation: Notation)
    throws -> String?
  {
    // TOML repeats the name of a group above each of its cards.
    let counted = merged.split(separator: "\n").filter { !$0.hasPrefix("[[") }
    let (versions, found) = (texts.map { Set(marks(in: $0)) }, counted.flatMap(marks))
    let due = versions[1].intersection(versions[2]).union(
      versions[1].union(versions[2]).subtracting(versions[0]))
    guard found.sorted() == due.sorted() else {
      return
        "Lost, doubled or revived: \(due.symmetricDifference(found)) \(found.count - Set(found).count)"
    }
    guard
      let findings = notation.hasKeys
        ? try? findings(inValueOf: merged, notation) : findings(inLinesOf: merged)
    else { return "It does not parse" }
    for id in Set(boards.flatMap { $0.items.map(\.item.id) }) {
      let versions = boards.map { $0.items.first { $0.item.id == id } }
      let own = Set(versions.compactMap { $0 }.flatMap { [$0.item.name, $0.item.value] })
      // An item with a new name and a new value is written just as another item is.
      let rewritten = versions.compactMap { $0 }.filter {
        $0.item.name != versions[0]?.item.name && $0.item.value != versions[0]?.item.value
      }
      // The group that a side has put it in, or else the one that it was in.
      let groups = versions.map { $0?.group.id }
      let moved =
        groups[1...].compactMap { $0 }.filter { $0 != groups[0] } + rewritten.map(\.group.id)
      let homes = (moved.isEmpty ? groups.prefix(1).compactMap { $0 } : moved).flatMap {
        names(ofGroup: $0, in: boards)
      }
      for mark in own.intersection(found) {
        guard let finding = findings[mark], own.isSuperset(of: finding.entry),
          finding.entry.count == 2,
          !notation.hasGroups || homes.contains(finding.group ?? "")
        else { return "Misplaced: \(mark)" }
      }
    }
    return nil
  }

  /// Where a group's name is gone, any new name above its items is written just as a rename is.
  private func names(ofGroup id: Int, in boards: [Board]) -> [String] {
    let (old, oldNames) = (boards[0].groups.first { $0.id == id }, boards[0].groups.map(\.name))
    return boards.flatMap { board in
      let own = board.groups.filter { $0.id == id }.map(\.name)
      guard let old, own != [old.name] else { return own }
      let heirs = board.items.filter { old.items.map(\.id).contains($0.item.id) }.map(\.group.name)
      return own + heirs.filter { !oldNames.contains($0) }
    }
  }

  private func marks(in text: some StringProtocol) -> [String] {
    text.utf8.split { !(0x30...0x39).contains($0) && !(0x61...0x7A).contains($0) }
      .filter { $0.count > 1 && $0.first ?? 0 > 0x39 && $0.dropFirst().allSatisfy { $0 <= 0x39 } }
      .map { String(decoding: $0, as: UTF8.self) }
  }

  private func findings(inLinesOf text: String) -> [String: Finding] {
    var (findings, group) = ([String: Finding](), String?.none)
    for entry in text.split(separator: "\n").map(marks) {
      if entry.first?.hasPrefix("g") == true { group = entry.first }
      for mark in entry { findings[mark] = Finding(group: group, entry: entry) }
    }
    return findings
  }

  private func findings(inValueOf text: String, _ notation: Notation) throws -> [String: Finding] {
    // Each side may have deleted half of the groups.
    guard
      let root = try KeyedFile(Array(text.utf8), syntax: syntax(of: notation.rawValue)).value(
        at: nil)
    else { return [:] }
    let groups =
      notation.hasGroups
      ? try #require(root.members).map { (Array($0.key.bytes).text, $0.value) } : [("", root)]
    var findings: [String: Finding] = [:]
    for (name, group) in groups {
      let cards = (group.members?["cards".utf8] ?? group).elements.map { $0.map { [$0] } }
      for entry in cards ?? group.members?.map({ [$0.key, $0.value] }) ?? [] {
        let own = entry.flatMap { marks(in: $0.compactJSON.text) }
        for mark in own { findings[mark] = Finding(group: name, entry: own) }
      }
    }
    return findings
  }
}
