// The Linux calls that Swift's Glibc module does not expose. Each returns -1 and sets errno on
// failure.
#pragma once

#include <malloc.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/sysinfo.h>
#include <sys/timerfd.h>
#include <sys/types.h>
#include <sys/xattr.h>
#include <time.h>

/// What statx(2) tells. Times are nanoseconds since 1970; `born` is 0 where it is not recorded.
typedef struct {
  uint64_t device, inode;
  int64_t size, modified, changed, born;
  uint32_t mode, owner, group, links;
  bool is_mount;
} dw_status;

/// O_PATH.
extern const int dw_path_only;

/// An empty `path` means `folder` itself.
int dw_stat(int folder, const char *path, bool follow, dw_status *status);
int dw_filesystem_type(int descriptor, uint32_t *type);
int dw_sync_filesystem(int descriptor);
int dw_exchange(int folder, const char *first, const char *second);
int dw_rename_without_replacing(int folder, const char *from, const char *to);

/// Calls `visit` with each name in the folder and its length, from the descriptor's position on.
int dw_list(int folder, void (*visit)(const char *, size_t, void *), void *context);

/// Sets a lease (F_RDLCK, F_WRLCK or F_UNLCK) whose breaking does not kill the process.
int dw_lease(int descriptor, int type);

/// Makes `descriptor` a close-on-exec copy of `source`, closing what it was.
int dw_replace_descriptor(int descriptor, int source);

/// Takes a shared lock on one byte, held until the descriptor closes.
int dw_claim(int descriptor, int64_t offset);
/// Returns 1 if another descriptor has claimed the byte, else 0.
int dw_is_claimed(int descriptor, int64_t offset);

/// Waits without a limit if `timeout` is null.
int dw_poll(struct pollfd *descriptors, size_t count, const struct timespec *timeout);
int dw_bytes_waiting(int descriptor);

/// POSIX_SPAWN_SETSID.
extern const int dw_new_session;
/// Makes a pipe that is not inherited.
int dw_pipe(int *ends);

/// Accepts a connection that neither blocks nor is inherited.
int dw_accept(int listener);
/// Who is at the other end of a Unix socket.
int dw_peer(int socket, pid_t *process, uid_t *user);

/// How many processors the calling thread may run on.
int dw_processor_count(void);

/// Names the calling thread for debuggers and profilers, in at most 15 bytes.
void dw_name_thread(const char *name);

/// Starts a detached thread with an 8 MiB stack that takes none of the app's signals.
int dw_start_thread(void *(*run)(void *), void *context);

/// Gives the calling thread a descriptor table of its own, with none of the process's files in it.
int dw_unshare_descriptors(void);

/// Makes ThreadSanitizer overlook what the calling thread does, or heed it again. Without the
/// sanitizer it does nothing.
void dw_ignore_races(bool ignore);
