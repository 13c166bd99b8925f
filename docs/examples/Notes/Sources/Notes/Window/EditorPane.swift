import CGTK
import Docwatch

/// Draws a ``NoteView``: the text, the conflict banner and the status line.
final class EditorPane {
  private let layout: Layout
  private let buffer: TextBuffer
  private var host: ViewHost<NoteView>?
  private var conflict: ConflictCopy?

  init(_ layout: Layout) {
    self.layout = layout
    buffer = TextBuffer(of: layout["text"])
    buffer.onEdit = { [unowned self] in host?.view.edit(to: $0) }
    layout["undo"].on("clicked") { [unowned self] _ in host?.view.undo() }
    layout["redo"].on("clicked") { [unowned self] _ in host?.view.redo() }
    layout["keep-mine"].on("clicked") { [unowned self] _ in resolve(keeping: .mine) }
    layout["keep-theirs"].on("clicked") { [unowned self] _ in resolve(keeping: .theirs) }
  }

  /// Each note gets a host of its own, so that it inherits no state from the one before.
  func open(_ note: DocumentHandle<String>) throws {
    let note = note.isolated(to: .glib)
    if host?.view.note === note { return }
    host = nil
    buffer.clear()
    host = try ViewHost(NoteView(note), executor: .glib) { [unowned self] in draw($0) }
    buffer.moveCursorToEnd()
    gtk_stack_set_visible_child_name(layout["pages"].opaque, "editor")
    gtk_widget_grab_focus(layout["text"].cast())
  }

  private func draw(_ body: NoteView.Body) {
    buffer.show(body.text)
    gtk_text_view_set_editable(layout["text"].cast(), body.isEditable ? 1 : 0)
    gtk_widget_set_sensitive(layout["undo"].cast(), body.canUndo ? 1 : 0)
    gtk_widget_set_sensitive(layout["redo"].cast(), body.canRedo ? 1 : 0)
    conflict = body.conflict
    layout["banner"].setVisible(conflict != nil)
    gtk_label_set_text(layout["status"].opaque, body.status)
    layout["status"].setStyle("error", body.isFailing)
    gtk_label_set_text(layout["file-name"].opaque, body.fileName)
    gtk_label_set_text(layout["heading"].opaque, body.title)
    gtk_window_set_title(layout["window"].cast(), "\(body.title) (\(body.fileName))")
  }

  private func resolve(keeping side: ConflictCopy.Side) {
    if let conflict { host?.view.resolve(conflict, keeping: side) }
  }
}
