import CGTK

/// CSS for the whole display.
struct StyleSheet {
  private let provider: Object = Object(gtk_css_provider_new())

  init() {
    gtk_style_context_add_provider_for_display(
      gdk_display_get_default(), provider.opaque, guint(GTK_STYLE_PROVIDER_PRIORITY_APPLICATION))
  }

  /// Replaces the rules.
  func load(_ css: String) {
    notes_load_css(provider.cast(), css)
  }
}
