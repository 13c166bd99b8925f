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
  }

  let note: DocumentHandle<String>
  /// Read only by `body`: each read tells the binding that the window now shows that text.
  @DocumentBinding private var text: String
  @Retained private var resolveFailure: String? = nil

  init(_ note: DocumentHandle<String>) {
    self.note = note
    _text = note.binding.editing()
  }

  var body: Body {
    let text = text
    // A text widget cannot hold a NUL, so an edit would save the note without it.
    let hasNull = text.utf8.contains(0)
    let status = hasNull ? "Read-only, because the note holds a NUL character" : status
    let conflict = note.conflicts.first
    let failure = note.error?.description ?? (conflict == nil ? nil : resolveFailure)
    let heading = text.prefix { !$0.isNewline }.drop { $0 == "#" || $0 == " " }.prefix(60)
    return Body(
      text: hasNull ? text.replacing("\0", with: "␀") : text, isEditable: !hasNull,
      title: heading.isEmpty ? note.fileName : String(heading),
      fileName: note.fileName, status: failure ?? status, isFailing: failure != nil,
      conflict: conflict)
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
  }

  func resolve(_ conflict: ConflictCopy, keeping side: ConflictCopy.Side) {
    Task {
      do {
        try await note.resolve(conflict, keeping: side)
        resolveFailure = nil
      } catch {
        resolveFailure = "\(error)"
      }
    }
  }
}
