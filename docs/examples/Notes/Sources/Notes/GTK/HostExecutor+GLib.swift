import CGTK
import Docwatch

extension HostExecutor {
  /// Evaluates on GLib's main loop: after the input that is waiting, and before the next frame.
  static let glib: HostExecutor = HostExecutor { work in
    g_idle_add_full(
      G_PRIORITY_HIGH_IDLE,
      { context in
        Callback<Void>.call(context, with: ())
        return 0
      },
      Callback<Void>.retain(work), { Callback<Void>.release($0) })
  }
}
