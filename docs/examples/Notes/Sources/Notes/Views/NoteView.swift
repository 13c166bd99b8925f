import Docwatch

/// One open note: its text, how it stands to its file, and its conflict.
struct NoteView: HostedView, Sendable {
  struct Body {
    let text: String
    let isEditable: Bool
    let title: String
    let fileName: String
    let status: String
    let isFailing: Bool
    let conflict: ConflictCopy?
    let canUndo: Bool
    let canRedo: Bool
  }

  let note: DocumentHandle<String>
  /// Read only by `body`: each read tells the binding that the window now shows that text.
  @DocumentBinding private var text: String
  @Retained private var resolveFailure: String? = nil
  @Retained private var undoFailure: String? = nil
  private let undoStack: UndoStack<String>

  /// With an isolated handle, typing never waits for a merge.
  init(_ note: DocumentHandle<String>) {
    self.note = note
    undoStack = UndoStack(note)
    _text = note.binding.editing()
  }

  var body: Body {
    let text = text
    // A text widget cannot hold a NUL, so an edit would save the note without it.
    let hasNull = text.utf8.contains(0)
    let status = hasNull ? "Read-only, because the note holds a NUL character" : status
    let conflict = note.conflicts.first
    let failure = note.error?.description ?? undoFailure ?? (conflict == nil ? nil : resolveFailure)
    let heading = text.prefix { !$0.isNewline }.drop { $0 == "#" || $0 == " " }.prefix(60)
    return Body(
      text: hasNull ? text.replacing("\0", with: "␀") : text, isEditable: !hasNull,
      title: heading.isEmpty ? note.fileName : String(heading),
      fileName: note.fileName, status: failure ?? status, isFailing: failure != nil,
      conflict: conflict, canUndo: undoStack.canUndo, canRedo: undoStack.canRedo)
  }

  private var status: String {
    switch note.status {
    case .saved: "Saved"
    case .missing: "The file was deleted. Type to create it again."
    case .dirty: "Edited"
    case .conflicted: "Both versions are kept"
    case .saveFailed: "Not saved"
    case .unreadable: "Cannot be read"
    }
  }

  func edit(to typed: String) {
    text = typed
    undoFailure = nil
  }

  func undo() {
    do {
      try undoStack.undo()
      undoFailure = nil
    } catch {
      undoStack.skipUndo()
      undoFailure = "That edit has been changed since, so it stays."
    }
  }

  func redo() {
    let isDone = (try? undoStack.redo()) != nil
    undoFailure = isDone ? nil : "That part has been changed since."
  }

  func resolve(_ conflict: ConflictCopy, keeping side: ConflictCopy.Side) {
    Task {
      do {
        try await settle(conflict, for: side)
        resolveFailure = nil
      } catch {
        resolveFailure = "\(error)"
      }
    }
  }

  /// For a copy of unknown origin, there is only the choice of a whole version.
  private func settle(_ conflict: ConflictCopy, for side: ConflictCopy.Side) async throws {
    do {
      try await note.resolve(conflict, overlap: side)
    } catch let error as DocwatchError where error.code == .noHistory {
      try await note.resolve(conflict, keeping: side)
    }
  }
}
