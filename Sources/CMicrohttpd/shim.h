#include <microhttpd.h>
#include <netinet/in.h>

// Swift cannot call variadic functions.

// Listens on 127.0.0.1 only, and gives each connection a thread.
static inline struct MHD_Daemon *dw_http_start(uint16_t port, unsigned connections, unsigned idle_seconds,
                                               MHD_AccessHandlerCallback handle,
                                               MHD_RequestCompletedCallback finish, void *context) {
  struct sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  return MHD_start_daemon(
      MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD, port, NULL, NULL, handle, context,
      MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_CONNECTION_LIMIT, connections,
      MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds, MHD_OPTION_NOTIFY_COMPLETED, finish, NULL, MHD_OPTION_END);
}

static inline uint16_t dw_http_port(struct MHD_Daemon *daemon) {
  return MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

// How Swift names the cases of these enums depends on the library's release.
static const enum MHD_Result dw_http_go_on = MHD_YES, dw_http_close = MHD_NO;
static const enum MHD_ValueKind dw_http_headers = MHD_HEADER_KIND, dw_http_query = MHD_GET_ARGUMENT_KIND;
static const enum MHD_ResponseMemoryMode dw_http_copy = MHD_RESPMEM_MUST_COPY;
