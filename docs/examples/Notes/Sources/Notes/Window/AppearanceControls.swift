import CGTK
import Docwatch

/// Draws an ``AppearanceView``: the header bar's controls, and the text's font.
final class AppearanceControls {
  private let layout: Layout
  private let font: StyleSheet = StyleSheet()
  private var host: ViewHost<AppearanceView>?
  private var isDrawing: Bool = false

  init(_ layout: Layout) throws {
    self.layout = layout
    let (size, toggle) = (layout["font-size"], layout["monospace"])
    let sizes = AppearanceView.fontSizes
    gtk_spin_button_set_range(size.opaque, Double(sizes.lowerBound), Double(sizes.upperBound))
    host = try ViewHost(AppearanceView(), executor: .glib) { [unowned self] in draw($0) }

    size.on("value-changed") { [unowned self] _ in
      if !isDrawing { host?.view.fontSize = Int(gtk_spin_button_get_value_as_int(size.opaque)) }
    }
    toggle.on("toggled") { [unowned self] _ in
      if !isDrawing { host?.view.isMonospaced = gtk_toggle_button_get_active(toggle.cast()) != 0 }
    }
  }

  private func draw(_ body: AppearanceView.Body) {
    isDrawing = true
    defer { isDrawing = false }
    gtk_spin_button_set_value(layout["font-size"].opaque, Double(body.fontSize))
    gtk_toggle_button_set_active(layout["monospace"].cast(), body.isMonospaced ? 1 : 0)
    gtk_text_view_set_monospace(layout["text"].cast(), body.isMonospaced ? 1 : 0)
    font.load("textview { font-size: \(body.fontSize)pt; }")
  }
}
