import CGTK

/// The window's widgets, built from `window.ui` and styled by `style.css`.
struct Layout {
  private let builder: OpaquePointer?

  init() {
    StyleSheet().load(String(decoding: PackageResources.style_css, as: UTF8.self))
    builder = gtk_builder_new_from_string(
      String(decoding: PackageResources.window_ui, as: UTF8.self), -1)
  }

  subscript(id: String) -> Object { Object(gtk_builder_get_object(builder, id)) }
}
