/// What a run of the simulation must have met at least once.
enum Occurrence: CaseIterable {
  // Kinds of world.
  case editsApart, onlyInsertions, overlappingEdits, twoApps, noLeases
  // Kinds of edit.
  case insertion, change, removal, comment, unknownKey
  // What apps do, and what is done to them.
  case set, transaction, acknowledgedSave, close, failure, crash
  // What other programs do.
  case append, writerPastTimeout, renameOver, rewrite, renameAway, deletion, garbage
  case writeToDisplacedFile
  // Paths through the engine.
  case merge, lockRefused, lostRace, creation, appendInPlace, editSetAside, editClaimed
  case copyOfVersion, copyOfDisplacedFile, copyOfLeftover

  static func all(inText isText: Bool) -> [Occurrence] {
    let impossible: [Occurrence] =
      isText ? [.comment, .unknownKey] : [.append, .writerPastTimeout, .appendInPlace]
    return allCases.filter { !impossible.contains($0) }
  }
}
