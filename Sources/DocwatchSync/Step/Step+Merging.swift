import DocwatchFormats
import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

/// Each device merges the versions that it has held and that the file lacks, whoever wrote them, and whether or
/// not Syncthing has left a copy: it drops some.
extension Step {
  /// A merge so far. It is written once, however many versions go into it.
  struct Draft {
    /// Nil for no file.
    var content: Data?
    /// The versions that it stands for, the one that it replaces first.
    var heads: [Version.ID]
    var notes: Version.Notes = Version.Notes()
    var source: Effect.Source = Effect.Source()

    var includes: [Version.ID] { heads.dropFirst().filter { !notes.keeps.contains($0) } }
  }

  /// Versions that are merged together wait for each other's contents. If new ones could always join, that would not end while
  /// people go on editing.
  private static let mostMergedAtOnce: Int = 6

  mutating func mergeHeldVersions() {
    let lacking = includeWhatBringsNothing()
    state.waits = lacking.map { wait(for: $0) }
    // A version that has only just come holds up no other.
    let allDue = state.waits.filter { isOver($0) }
    let due = allDue.prefix(Self.mostMergedAtOnce)
    let (heads, wasIdle) = (due.map(\.version), isIdle)
    if !lacking.isEmpty { isIdle = false }
    guard let since = due.map(\.lackingSince).min() else { return }
    if carryOverRename(heads, since: since) { return }
    if let resumed = resumedDraft() { return write(resumed) }

    var draft = Draft(content: state.current.hash.flatMap(archive.content), heads: [state.current])
    guard (draft.content == nil) == (state.current.hash == nil) else { return }
    let mayWait = mayWaitForAncestor(of: heads)
    for lost in inOrderOfProof(heads) {
      if var untold = untoldMerge(of: lost).flatMap({ graph().nodes[$0] }) {
        untold.includes.add([lost])
        state.add(untold)
        continue
      }
      let before = draft
      merge(lost, into: &draft, at: seen.path, mayWait: mayWait)
      guard isSuperseded(lost), draft.content != before.content || draft.notes != before.notes
      else { continue }
      draft = before
      let known = graph()
      let past = known.ancestors(of: [lost]).subtracting(known.ancestors(of: draft.heads))
      state.held.removeAll(where: past.contains)
    }
    guard hasWaitedForContent(of: heads) else { return }

    let hash = draft.content.map(ContentHash.init(of:))
    let mustWrite = heads.contains { needsNewVersion(toInclude: $0) }
    if hash == state.current.hash, !mustWrite || hash == nil || seen.isReadOnly {
      include(draft)
      state.waits.removeAll { heads.contains($0.version) }
      isIdle = wasIdle && state.waits.isEmpty
      if allDue.count > due.count { requestStep(after: .milliseconds(1)) }
    } else if hasPassed(delayOfTurn(for: heads), since: since) {
      write(draft)
    }
  }

  private mutating func write(_ merge: Draft) {
    var draft = merge
    draft.source.heads = draft.notes.keeps.isEmpty ? draft.heads : []
    draft.notes.isMerge = true
    intend(draft)
    effects.last.append(
      state.intent?.hash == state.current.hash
        ? .touch
        : .write(seen.path, draft.content, replacing: state.current.hash, from: draft.source))
  }

  /// Once a version with a gap is in a draft, every further base has to be inferred. So those with the fewest gaps go first.
  private mutating func inOrderOfProof(_ versions: [Version.ID]) -> [Version.ID] {
    let graph = graph()
    let gaps = versions.map { graph.between([$0], [state.current]).intersection(graph.gaps).count }
    return zip(gaps, versions).sorted(by: <).map(\.1)
  }

  /// Whether a merge has to be written even if it changes nothing:
  ///
  /// - The version descends from the current one, as a person's decision does. No version can include its descendant.
  /// - The phone adds a line (1) and deletes it (2), and another device is merging 1. If the current version only claimed
  ///   to include 2, so would that merge, though it has the line. The same goes for a merge that has 2 in it.
  private mutating func needsNewVersion(toInclude version: Version.ID) -> Bool {
    let graph = graph()
    let ancestors = graph.ancestors(of: [version])
    if ancestors.contains(state.current) { return true }
    let unmerged = ancestors.subtracting(graph.ancestors(of: [state.current]))
    return !seen.peers.isEmpty
      && graph.edits(in: [version]).intersection(unmerged).contains { edit in
        graph.ancestors(of: [edit]).intersection(unmerged).contains { $0.hash != edit.hash }
      }
  }

  /// Whether to take Syncthing's word that the file descends from a version, though it lacks that one's edit.
  /// Else the last line that a phone added before this device slept would come back after its deletion. This
  /// device does not take it for its own saves, unless it knows that they have not lost.
  mutating func isSuperseded(_ version: Version.ID) -> Bool {
    // Without copies, a conflict leaves no sign.
    guard seen.makesCopies, let node = graph().nodes[version], let vector = node.vector,
      !node.notes.hasLost
    else { return false }
    return state.currentVersion.vector?.covers(vector) == true
      && (node.author != device || node.notes.hasNotLost == true && !sharesItsCounter(node)
        || state.current.hash == nil && state.currentVersion.vector?[device] == vector[device])
  }

  /// Another device's merge can arrive without the record that says what went into it. If a version is among that,
  /// merging it again would bring back what has been deleted since.
  private mutating func untoldMerge(of lost: Version.ID) -> Version.ID? {
    let graph = graph()
    let bases = graph.bases(of: [lost], [state.current])
    guard graph.between([lost], bases).isDisjoint(with: graph.gaps) else { return nil }
    return graph.ancestorsInOrder(of: [state.current], avoiding: graph.ancestors(of: bases)).first {
      id in
      guard let node = graph.nodes[id], !node.isExact, seen.peers.contains(node.author) else {
        return false
      }
      return !bases.contains(id) && graph.bases(of: [lost], [id]) == bases && has(id, editsOf: lost)
    }
  }

  /// Whether a version has every change that another has made since their one common ancestor.
  mutating func has(_ version: Version.ID, editsOf other: Version.ID) -> Bool {
    let bases = graph().bases(of: [other], [version])
    return bases.count == 1 && has(version, editFrom: bases[0], to: other)
  }

  func has(_ version: Version.ID, editFrom old: Version.ID, to new: Version.ID) -> Bool {
    guard let contents = archive.contents(of: [old, new, version]) else { return false }
    return archive.syntax(seen.path).content(contents[2], hasEditFrom: contents[0], to: contents[1])
  }

  /// Deals with the versions that have nothing to add, and returns the others.
  private mutating func includeWhatBringsNothing() -> [Version.ID] {
    let graph = graph()
    let included = graph.ancestors(of: [state.current])
    // A decision that has not reached the file yet is on its way.
    let decided = graph.settled
    let heads = graph.newest(among: state.held.filter { !included.contains($0) }).filter {
      !isOnlyPartlyMerged($0) && !decided.contains($0)
    }
    let contents = Set(included.map(\.hash))
    let empty = heads.filter { lost in
      if lost.hash == nil { return graph.nodes[lost]?.notes.movedTo == nil }
      // Of a copy nothing is known but its content.
      let isUnplaced = graph.nodes[lost]?.vector == nil && graph.parents[lost] == []
      guard lost.hash == state.current.hash || isUnplaced && contents.contains(lost.hash) else {
        return false
      }
      if needsNewVersion(toInclude: lost) { return false }
      // A phone that takes back its last edit is at an ancestor's content too.
      return !isUnplaced
        || peers(awaitedFor: lost).isEmpty
          && (lost.hash == state.current.hash
            || !graphMerge(of: lost, at: seen.path, archive).isRevertToAncestor(
              lost, in: [state.current]))
    }
    include(Draft(heads: [state.current] + empty))
    return heads.filter { !empty.contains($0) && !deferred.contains($0) }
  }

  /// Says that the current version is as good as the draft.
  mutating func include(_ draft: Draft) {
    guard draft.heads.count > 1 else { return }
    var node = Version(id: state.current, author: "")
    node.includes = draft.includes
    node.notes = draft.notes
    state.add(node)
    state.uncopied.add(draft.notes.keeps)
    state.hasNews = true
    dismissOverwrites(in: draft)
  }

  mutating func intend(_ draft: Draft) {
    state.intent = FileState.Intent(
      hash: draft.content.map(ContentHash.init(of:)), replaces: state.current.hash,
      includes: draft.includes, notes: draft.notes)
    dismissOverwrites(in: draft)
  }

  /// To history, a version that has lost a conflict looks like one that a stale writer overwrote.
  private mutating func dismissOverwrites(in draft: Draft) {
    effects.last += draft.heads.dropFirst().compactMap(\.hash).map(Effect.dismissOverwrite)
  }

  /// With `mayWait`, a common ancestor that another device can still supply is not inferred, and the draft is then of no use.
  mutating func merge(
    _ lost: Version.ID, into draft: inout Draft, at path: BytePath, mayWait: Bool = false
  ) {
    let graph = graph()
    defer { draft.heads.append(lost) }
    // An edit stands against a deletion. What `docwatch forget` has erased is not to come back.
    guard let content = lost.hash.flatMap(archive.content) else { return }
    guard let merged = draft.content else {
      let bases = graph.bases(of: [lost], draft.heads)
      if bases.isEmpty || bases.contains(where: { $0.hash != lost.hash }) {
        draft.content = content
      }
      return
    }
    let search = ContentSearch(in: archive, and: seen.peers.map { seen.records[$0] }, for: graph)
    var (merging, isPutOff) = (graphMerge(of: lost, at: path, search.archive), false)
    merging.waitsForAncestor = {
      isPutOff = mayWait && !search.wants.isEmpty
      return isPutOff
    }
    let result = merging.merge(lost, content, into: merged, of: draft.heads)
    notInHistory.formUnion(search.notInHistory)
    if isPutOff {
      wants = search.wants + wants.filter { !search.wants.contains($0) }
      lacksAncestor = true
      return
    }
    wants.add(search.wants)
    let isBlocked = seen.isReadOnly && result.outcome.content != merged
    if !isBlocked { draft.content = result.outcome.content }
    if result.outcome.content != merged {
      draft.source.versions += graph.nodes[lost].map { [$0] } ?? []
      if result.isInferred { draft.source.isInferred = true }
    }
    if isBlocked || !result.outcome.isComplete {
      draft.notes.keeps.append(lost)
      if draft.content != merged { draft.notes.partly.append(lost) }
      draft.notes.base = result.outcome.base.map(ContentHash.init(of:))
    }
  }

  private mutating func graphMerge(of lost: Version.ID, at path: BytePath, _ archive: Archive)
    -> GraphMerge
  {
    let haveAllAnswered = peers(silentOn: lost).isEmpty
    // A daemon writes its record seconds before it removes a copy. So a phone on which that copy has gone has the record too,
    // and announces it before any later copy.
    let areCopiesKnown =
      haveAllAnswered
      || seen.areRecordsRelayed && !archive.isFetchingRecord() && !archive.isFetchingCopy()
    return GraphMerge(
      graph: graph(), syntax: archive.syntax(path), archive: archive, device: device,
      docwatchDevices: seen.docwatchDevices,
      onlyPlainDevice: seen.plainDevices.count == 1 ? seen.plainDevices[0] : nil,
      writingDevices: writingDevices,
      haveAllPeersAnswered: haveAllAnswered, arePhonesCopiesKnown: areCopiesKnown,
      copied: state.copies.map(\.id))
  }
}
