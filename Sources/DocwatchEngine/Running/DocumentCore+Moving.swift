import DocwatchSystem
import FoundationEssentials

/// How the app has given a document another path.
enum Relocation<Value: Equatable & Sendable> {
  /// Its file has moved there.
  case renamed
  /// Its value has been written there, and the old file has stayed.
  case savedAs(Data, Memory<Value>.Snapshot)
}

/// The app's own renames, and Save As. The document is paused meanwhile, or it would find its file gone,
/// or save under the old name.
extension DocumentCore {
  package func pause(then completion: @escaping @Sendable () -> Void) {
    var waits = false
    plan { work in
      work.pauseCount += 1
      if case .waiting = work.phase { return }
      work.pausers.append(completion)
      waits = true
    }
    if !waits { completion() }
  }

  package func resume(at destination: BytePath?) {
    resume(at: destination, .renamed)
  }

  /// For a paused document, which this resumes. `write` puts the value's bytes at `destination`, with the
  /// comments and the line ends of the old file. It blocks.
  package func save(as destination: BytePath, write: (Data) throws -> Void) throws {
    do {
      if isClosed { throw closedError }
      memory.mergeQueuedEdits(at: path)
      let snapshot = memory.snapshot
      let base = state.withLock { $0.work?.reconciler?.file.base ?? $0.resting.base }
      try codec.requireValid(snapshot.value, for: destination)
      let content = try codec.encode(snapshot.value, over: base, for: destination)
      try write(content)
      resume(at: destination, .savedAs(content, snapshot))
    } catch {
      resume(at: nil)
      throw error
    }
  }

  private func resume(at destination: BytePath?, _ relocation: Relocation<Value>) {
    if let destination { state.withLock { $0.path = destination } }
    plan { work in
      work.pauseCount -= 1
      guard destination != nil else { return }
      work.relocations.append(relocation)
      work.isPassDue = true
    }
  }
}
