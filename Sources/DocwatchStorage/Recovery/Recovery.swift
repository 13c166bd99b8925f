import DocwatchSystem

/// What became of one temporary file of a save.
package struct Recovery {
  package enum Outcome: Equatable {
    /// It held nothing that is not elsewhere.
    case removed
    /// It held somebody's edit, and is now this conflict copy.
    case kept(copy: BytePath)
    /// Its process is still running.
    case inUse
    /// Another process keeps its folder locked.
    case locked
    case failed(DocwatchError)
  }

  package let leftover: BytePath
  package let document: BytePath
  package let outcome: Outcome

  /// What a person should be told, if anything.
  package var warning: DocwatchError? {
    switch outcome {
    case .removed, .inUse: nil
    case .locked: DocwatchError(cannot: "recover", leftover, Refusal.folderIsLocked)
    case .failed(let error): error
    case .kept(let copy):
      DocwatchError(
        .interruptedSave, about: document,
        "A save of \(document) was interrupted. An edit that it had moved aside is now \(copy).")
    }
  }
}
