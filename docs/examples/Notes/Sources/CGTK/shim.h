#include <gtk/gtk.h>

// Swapping puts `context` first, so one type of handler fits every signal. `argument` is the
// signal's first argument, or the instance if it has none.
static inline void notes_connect(gpointer instance, const char *signal,
                                 gboolean (*handler)(gpointer context, gpointer argument),
                                 gpointer context, GClosureNotify release) {
  g_signal_connect_data(instance, signal, G_CALLBACK(handler), context, release, G_CONNECT_SWAPPED);
}

// GTK 4.12 replaced the call.
static inline void notes_load_css(GtkCssProvider *provider, const char *css) {
#if GTK_CHECK_VERSION(4, 12, 0)
  gtk_css_provider_load_from_string(provider, css);
#else
  gtk_css_provider_load_from_data(provider, css, -1);
#endif
}
