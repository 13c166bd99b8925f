import DocwatchSystem

extension DiskStore {
  /// What a leftover's copy is named after if its document's name is not known.
  private static let unknownName: BytePath = "recovered"
  /// Another machine's claim on its temporary files does not show here, so only time can tell.
  private static let remoteSaveTime: Duration = .seconds(60)

  package func recoverLeftovers(in folder: BytePath, formerNames: () -> [BytePath]) -> [Recovery] {
    guard let names = try? Descriptor(folder, to: .list).names() else { return [] }
    let leftovers = names.compactMap(TemporaryName.init)
    guard !leftovers.isEmpty, let shared = try? SharedFolder.at(folder) else { return [] }
    func byFingerprint(_ names: [BytePath]) -> [Fingerprint: BytePath] {
      Dictionary(names.map { (Fingerprint($0.bytes), $0) }) { first, _ in first }
    }
    let present = byFingerprint(names)
    var former: [Fingerprint: BytePath]?
    var recoveries: [Recovery] = []
    for leftover in leftovers {
      let path = folder.appending(leftover.name)
      let isRecent = (try? FileStatus(of: path).stamp.age) ?? .zero < Self.remoteSaveTime
      let isInUse =
        shared.isAlive(owner: leftover.owner) || (shared.descriptor.isRemote && isRecent)
      // History is slow to ask, and the daemon comes here again and again for a save that runs.
      if !isInUse, present[leftover.document] == nil {
        former = former ?? byFingerprint(formerNames())
      }
      let name = present[leftover.document] ?? former?[leftover.document]
      let document = folder.appending(name ?? Self.unknownName)
      recoveries.append(
        Recovery(
          leftover: path, document: document,
          outcome: isInUse ? .inUse : recover(path, of: document)))
    }
    return recoveries
  }

  private func recover(_ leftover: BytePath, of document: BytePath) -> Recovery.Outcome {
    do {
      let copy = try storage(forCopy: document).whileLocked(limits: limits, clock: clock) {
        try $0.recover(leftover: leftover.name)
      }
      return copy.map { .kept(copy: $0) } ?? .removed
    } catch let refusal as Refusal where refusal.code == .busy {
      return .locked
    } catch {
      return .failed(DocwatchError(cannot: "recover", leftover, error))
    }
  }
}
