import CGTK

/// A GTK object that something else owns, with the casts that C does by macro.
struct Object {
  let pointer: UnsafeMutableRawPointer?

  init(_ pointer: UnsafeMutableRawPointer?) {
    self.pointer = pointer
  }

  /// For the types whose struct GTK hides.
  var opaque: OpaquePointer? { OpaquePointer(pointer) }

  func cast<Instance>() -> UnsafeMutablePointer<Instance>? {
    pointer?.assumingMemoryBound(to: Instance.self)
  }

  /// Handles a signal, and lets GTK's own handler run too. `handler` gets the signal's first
  /// argument.
  func on(_ signal: String, _ handler: @escaping (Object) -> Void) {
    notes_connect(
      pointer, signal,
      { context, argument in
        Callback<Object>.call(context, with: Object(argument))
        return 0
      },
      Callback<Object>.retain(handler), { context, _ in Callback<Object>.release(context) })
  }

  func setVisible(_ isVisible: Bool) {
    gtk_widget_set_visible(cast(), isVisible ? 1 : 0)
  }

  func setStyle(_ name: String, _ isOn: Bool) {
    if isOn {
      gtk_widget_add_css_class(cast(), name)
    } else {
      gtk_widget_remove_css_class(cast(), name)
    }
  }
}
