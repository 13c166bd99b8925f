import CGTK
import Docwatch

/// The text of a text view, which tells the user's edits from the program's.
final class TextBuffer {
  var onEdit: (String) -> Void = { _ in }

  private let buffer: UnsafeMutablePointer<GtkTextBuffer>?
  private var isChanging: Bool = false

  init(of textView: Object) {
    buffer = gtk_text_view_get_buffer(textView.cast())
    // GTK's own undo would take back what another program has written.
    gtk_text_buffer_set_enable_undo(buffer, 0)
    Object(buffer).on("changed") { [unowned self] _ in
      if !isChanging { onEdit(text) }
    }
  }

  private var text: String {
    var (start, end) = (GtkTextIter(), GtkTextIter())
    gtk_text_buffer_get_bounds(buffer, &start, &end)
    guard let bytes = gtk_text_buffer_get_text(buffer, &start, &end, 1) else { return "" }
    defer { g_free(bytes) }
    return String(cString: bytes)
  }

  /// Empties the buffer for another document.
  func clear() {
    change { gtk_text_buffer_set_text(buffer, "", 0) }
  }

  func moveCursorToEnd() {
    var end = GtkTextIter()
    gtk_text_buffer_get_end_iter(buffer, &end)
    gtk_text_buffer_place_cursor(buffer, &end)
  }

  /// Changes only what differs, so that the cursor, the selection and the scroll position stay
  /// with their text.
  func show(_ newText: String) {
    let edits = TextEdit.between(text, newText)
    if edits.isEmpty { return }
    var cursor = iterator(at: gtk_text_buffer_get_insert(buffer))
    var bound = iterator(at: gtk_text_buffer_get_selection_bound(buffer))
    let offsets = (
      position(of: cursor, bound, after: edits), position(of: bound, cursor, after: edits)
    )
    change {
      for edit in edits.reversed() { apply(edit) }
    }
    (cursor, bound) = (iterator(at: offsets.0), iterator(at: offsets.1))
    gtk_text_buffer_select_range(buffer, &cursor, &bound)
  }

  /// A selection does not take in text that appears at its ends. A cursor stays with the text
  /// before it, or at the start of a line with that line.
  private func position(of end: GtkTextIter, _ otherEnd: GtkTextIter, after edits: [TextEdit])
    -> Int
  {
    var (end, otherEnd) = (end, otherEnd)
    let order = gtk_text_iter_compare(&end, &otherEnd)
    let startsLine = gtk_text_iter_starts_line(&end) != 0 && gtk_text_iter_is_end(&end) == 0
    return edits.moving(
      Int(gtk_text_iter_get_offset(&end)), leansForward: order == 0 ? startsLine : order < 0)
  }

  private func apply(_ edit: TextEdit) {
    let range = edit.unicodeScalarRange
    var (start, end) = (iterator(at: range.lowerBound), iterator(at: range.upperBound))
    gtk_text_buffer_delete(buffer, &start, &end)
    gtk_text_buffer_insert(buffer, &start, edit.replacement, -1)
  }

  private func change(_ body: () -> Void) {
    isChanging = true
    body()
    isChanging = false
  }

  private func iterator(at offset: Int) -> GtkTextIter {
    var iterator = GtkTextIter()
    gtk_text_buffer_get_iter_at_offset(buffer, &iterator, Int32(offset))
    return iterator
  }

  private func iterator(at mark: UnsafeMutablePointer<GtkTextMark>?) -> GtkTextIter {
    var iterator = GtkTextIter()
    gtk_text_buffer_get_iter_at_mark(buffer, &iterator, mark)
    return iterator
  }
}
