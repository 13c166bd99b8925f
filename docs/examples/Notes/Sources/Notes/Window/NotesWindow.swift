import CGTK
import Docwatch

/// The window, and the main loop that runs for as long as it is open.
struct NotesWindow {
  let container: DocumentContainer

  func run() throws {
    let layout = Layout()
    let window = layout["window"]
    let panes = (
      try AppearanceControls(layout),
      try SidebarPane(layout, view: SidebarView(container: container), editor: EditorPane(layout))
    )

    window.on("notify::is-active") { [container] _ in
      guard gtk_window_is_active(window.cast()) == 0 else { return }
      // A failure shows in the note's status line.
      Task { try? await container.flush() }
    }
    let loop = g_main_loop_new(nil, 0)
    defer { g_main_loop_unref(loop) }
    window.on("close-request") { _ in g_main_loop_quit(loop) }

    gtk_window_present(window.cast())
    withExtendedLifetime(panes) { g_main_loop_run(loop) }
  }
}
