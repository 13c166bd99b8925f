import CGTK
import Docwatch

/// Draws a ``SidebarView``, and passes its open note on to the editor.
final class SidebarPane {
  private let layout: Layout
  private let editor: EditorPane
  private var host: ViewHost<SidebarView>?
  private var rows: [SidebarView.Row] = []

  init(_ layout: Layout, view: SidebarView, editor: EditorPane) throws {
    self.layout = layout
    self.editor = editor
    host = try ViewHost(view, executor: .glib) { [unowned self] in draw($0) }

    layout["notes"].on("row-activated") { [unowned self] row in
      host?.view.open(rows[Int(gtk_list_box_row_get_index(row.cast()))])
      gtk_widget_grab_focus(layout["text"].cast())
    }
    let entry = layout["new-note"]
    entry.on("activate") { [unowned self] _ in
      host?.view.createNote(titled: String(cString: gtk_editable_get_text(entry.opaque)))
      gtk_editable_set_text(entry.opaque, "")
    }
  }

  private func draw(_ body: SidebarView.Body) {
    if body.rows.map(\.path) != rows.map(\.path) { rebuildList(body.rows) }
    rows = body.rows
    for (index, row) in rows.enumerated() {
      Object(gtk_list_box_get_row_at_index(layout["notes"].opaque, Int32(index)))
        .setStyle("open", row.isSelected)
    }
    var problem = body.problem
    do {
      if let note = body.note { try editor.open(note) }
    } catch {
      problem = "\(error)"
    }
    gtk_label_set_text(layout["problem"].opaque, problem ?? "")
    layout["problem"].setVisible(problem != nil)
  }

  private func rebuildList(_ rows: [SidebarView.Row]) {
    let list = layout["notes"].opaque
    while let row = gtk_list_box_get_row_at_index(list, 0) {
      gtk_list_box_remove(list, Object(row).cast())
    }
    for row in rows {
      let label = Object(gtk_label_new(row.title))
      gtk_label_set_xalign(label.opaque, 0)
      gtk_label_set_ellipsize(label.opaque, PANGO_ELLIPSIZE_END)
      gtk_list_box_append(list, label.cast())
    }
  }
}
