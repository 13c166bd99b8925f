import CSQLite
import Docwatch
import Foundation
import TestSupport
import Testing

/// The test process plays an app that holds POSIX locks on files in the folder that it watches.
struct HostLockTests {
  enum Watcher: CaseIterable {
    case directoryWatcher, documentFolder
  }

  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  /// Makes `others` more files, and starts to watch. The function that it returns changes every
  /// file in the folder at once, and waits until the watcher has dealt with them.
  private func watch(with watcher: Watcher, others: Int) async throws -> () async throws -> Void {
    try await sandbox.run("cd w; seq \(others) | xargs -r touch; touch -c -d 2020-01-01 * .doc*")
    // The app has its files open for writing, so each is reported only after this timeout.
    let options = WatchOptions(writerTimeout: .milliseconds(50))
    let barrier: () async -> Void
    switch watcher {
    case .directoryWatcher:
      let watcher = try DirectoryWatcher(directory: sandbox.path("w"), options: options)
      barrier = { await watcher.barrier() }
    case .documentFolder:
      let folder = try sandbox.container { $0.watching = options }.folder("*")
      barrier = { await folder.barrier() }
    }
    return { [root = BytePath(sandbox.path("w"))] in
      // On the loop, so that the watcher finds all the changes waiting together.
      try EventLoop.shared().performAndWait { for file in root.entries { try? file.touch() } }
      await barrier()
    }
  }

  /// Whether another process is refused the lock on the file.
  private func isLocked(_ path: String) async throws -> Bool {
    let script = """
      import fcntl
      try: fcntl.lockf(open('\(path)', 'a'), fcntl.LOCK_EX | fcntl.LOCK_NB)
      except BlockingIOError: print('locked')
      """
    return try await sandbox.run("python3 -c \"\(script)\"") == "locked\n"
  }

  @Test(arguments: Watcher.allCases, [0, 200])
  func lockFilesStayLocked(watcher: Watcher, others: Int) async throws {
    let paths = ["w/app.lock", "w/.docwatchignore"]
    let files = paths.map { open(sandbox.path($0), O_RDWR | O_CREAT | O_CLOEXEC, 0o600) }
    defer { for file in files { close(file) } }
    for file in files { try #require(lockf(file, F_LOCK, 0) == 0) }
    let changeAll = try await watch(with: watcher, others: others)
    try await changeAll()
    _ = IgnoreRules().filter(in: BytePath(sandbox.path("w")))
    for path in paths { #expect(try await isLocked(path), "\(path)") }
  }

  @Test(arguments: Watcher.allCases, [0, 200])
  func aDatabaseLosesNoCommit(watcher: Watcher, others: Int) async throws {
    var database: OpaquePointer?
    try #require(sqlite3_open(sandbox.path("w/app.db"), &database) == SQLITE_OK)
    defer { sqlite3_close(database) }
    func runHere(_ sql: String) { #expect(sqlite3_exec(database, sql, nil, nil, nil) == SQLITE_OK) }
    func runElsewhere(_ sql: String) async throws -> String {
      try await sandbox.run(
        """
        python3 -c "import sqlite3; c = sqlite3.connect('w/app.db', isolation_level=None)
        print(c.execute('\(sql)').fetchall()); c.close()"
        """)
    }
    runHere("PRAGMA journal_mode = WAL; CREATE TABLE t (n)")
    let changeAll = try await watch(with: watcher, others: others)
    for _ in 0..<3 {
      try await changeAll()
      // If the app's locks are gone, this takes itself for the last user and deletes the log.
      _ = try await runElsewhere("INSERT INTO t VALUES (1)")
      runHere("INSERT INTO t VALUES (2)")
    }
    #expect(try await runElsewhere("SELECT count(*) FROM t") == "[(6,)]\n")
  }

  @Test func withoutPrivateTablesNoFileIsOpenedAndChangesAreStillReported() async throws {
    let refusing = try await sandbox.preloading(
      """
      #include <errno.h>
      #include <linux/filter.h>
      #include <linux/seccomp.h>
      #include <stdlib.h>
      #include <sys/prctl.h>
      #include <sys/syscall.h>
      __attribute__((constructor)) static void refuse_close_range(void) {
        struct sock_filter steps[] = {
          BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_close_range, 0, 1),
          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
        struct sock_fprog program = {4, steps};
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)) abort();
      }
      """)
    try await sandbox.run("touch w/app.lock; echo secret > w/.docwatchignore")
    let app = try sandbox.probe(refusing)
    let listed = try await app.ask(
      "lock w/app.lock", "list-after cd w; echo x >> app.lock; echo x > new; echo x > secret")
    #expect(listed.split(separator: " ").filter { $0 != ".docwatchignore" } == ["app.lock", "new"])
    #expect(try await isLocked("w/app.lock"))
    withExtendedLifetime(app) {}
  }
}
