#define _GNU_SOURCE
#include "CLinux.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

const int dw_path_only = O_PATH;

static int64_t nanoseconds(struct statx_timestamp time) {
  const int64_t limit = INT64_MAX / 1000000000 - 1;
  int64_t seconds = time.tv_sec > limit ? limit : time.tv_sec < -limit ? -limit : time.tv_sec;
  return seconds * 1000000000 + time.tv_nsec;
}

int dw_stat(int folder, const char *path, bool follow, dw_status *status) {
  struct statx found;
  int flags = AT_EMPTY_PATH | (follow ? 0 : AT_SYMLINK_NOFOLLOW);
  if (statx(folder, path, flags, STATX_BASIC_STATS | STATX_BTIME, &found) < 0) return -1;
  *status = (dw_status){
      .device = (uint64_t)found.stx_dev_major << 32 | found.stx_dev_minor,
      .inode = found.stx_ino,
      .size = (int64_t)found.stx_size,
      .modified = nanoseconds(found.stx_mtime),
      .changed = nanoseconds(found.stx_ctime),
      .born = found.stx_mask & STATX_BTIME ? nanoseconds(found.stx_btime) : 0,
      .mode = found.stx_mode,
      .owner = found.stx_uid,
      .group = found.stx_gid,
      .links = found.stx_nlink,
      .is_mount = found.stx_attributes & STATX_ATTR_MOUNT_ROOT,
  };
  return 0;
}

int dw_filesystem_type(int descriptor, uint32_t *type) {
  struct statfs found;
  if (fstatfs(descriptor, &found) < 0) return -1;
  *type = (uint32_t)found.f_type;
  return 0;
}

int dw_sync_filesystem(int descriptor) { return syncfs(descriptor); }

int dw_exchange(int folder, const char *first, const char *second) {
  return renameat2(folder, first, folder, second, RENAME_EXCHANGE);
}

int dw_rename_without_replacing(int folder, const char *from, const char *to) {
  return renameat2(folder, from, folder, to, RENAME_NOREPLACE);
}

int dw_list(int folder, void (*visit)(const char *, size_t, void *), void *context) {
  _Alignas(struct dirent64) char buffer[32768];
  ssize_t length;
  while ((length = getdents64(folder, buffer, sizeof buffer)) > 0) {
    for (ssize_t offset = 0; offset < length;) {
      const struct dirent64 *entry = (const struct dirent64 *)(buffer + offset);
      offset += entry->d_reclen;
      if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
        visit(entry->d_name, strlen(entry->d_name), context);
    }
  }
  return (int)length;
}

int dw_lease(int descriptor, int type) {
  // A broken lease sends SIGIO, which kills; SIGURG is ignored by default. Releasing a lease
  // resets the signal, so it is set every time.
  if (type != F_UNLCK && fcntl(descriptor, F_SETSIG, SIGURG) < 0) return -1;
  return fcntl(descriptor, F_SETLEASE, type);
}

int dw_replace_descriptor(int descriptor, int source) {
  return dup3(source, descriptor, O_CLOEXEC);
}

int dw_claim(int descriptor, int64_t offset) {
  struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
  return fcntl(descriptor, F_OFD_SETLK, &lock);
}

int dw_is_claimed(int descriptor, int64_t offset) {
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
  return fcntl(descriptor, F_OFD_GETLK, &lock) < 0 ? -1 : lock.l_type != F_UNLCK;
}

int dw_poll(struct pollfd *descriptors, size_t count, const struct timespec *timeout) {
  return ppoll(descriptors, count, timeout, NULL);
}

int dw_bytes_waiting(int descriptor) {
  int count;
  return ioctl(descriptor, FIONREAD, &count) < 0 ? -1 : count;
}

const int dw_new_session = POSIX_SPAWN_SETSID;

int dw_pipe(int *ends) { return pipe2(ends, O_CLOEXEC); }

int dw_accept(int listener) { return accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK); }

int dw_peer(int socket, pid_t *process, uid_t *user) {
  struct ucred peer;
  socklen_t length = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) < 0) return -1;
  *process = peer.pid;
  *user = peer.uid;
  return 0;
}

int dw_processor_count(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) < 0 ? -1 : CPU_COUNT(&allowed);
}

void dw_name_thread(const char *name) { pthread_setname_np(pthread_self(), name); }

int dw_start_thread(void *(*run)(void *), void *context) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, 8 << 20);

  // Faults stay unblocked so that crash reporters still see them.
  const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGSYS, SIGPROF};
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);

  pthread_t thread;
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  int failure = pthread_create(&thread, &attributes, run, context);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
  errno = failure;
  return failure ? -1 : 0;
}

// Headers from before Linux 5.9 lack these.
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef CLOSE_RANGE_UNSHARE
#define CLOSE_RANGE_UNSHARE (1U << 1)
#endif

int dw_unshare_descriptors(void) {
  if (syscall(SYS_close_range, 0U, ~0U, CLOSE_RANGE_UNSHARE) < 0) return -1;
  // Fills 0, 1 and 2. Otherwise a document could be opened as 2, and receive a crash report.
  for (int i = 0; i <= STDERR_FILENO; i++)
    if (openat(AT_FDCWD, "/", O_PATH | O_CLOEXEC) < 0) return -1;
  return 0;
}

// These are null unless ThreadSanitizer is linked in.
extern void AnnotateIgnoreWritesBegin(const char *file, int line) __attribute__((weak));
extern void AnnotateIgnoreWritesEnd(const char *file, int line) __attribute__((weak));

void dw_ignore_races(bool ignore) {
  // Despite their names, they cover reads too.
  void (*annotate)(const char *, int) = ignore ? AnnotateIgnoreWritesBegin : AnnotateIgnoreWritesEnd;
  if (annotate) annotate(__FILE__, __LINE__);
}
