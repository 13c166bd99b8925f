#if InotifyTools
  import CInotifyTools
  import CLinux
  import DocwatchSystem
  import Glibc

  /// inotify through libinotifytools, which opens the instance, adds the watches on folders and
  /// reads all events. The library has one instance a process and no locks, so there is one of
  /// these at most.
  final class InotifyToolsSource: EventSource {
    /// How many ended watches the library may remember before it is made to forget them.
    static let garbageLimit: Int = 10_000
    /// The size of the library's own buffer, whose events the descriptor no longer shows.
    private static let libraryBufferSize: Int = 65536

    /// A second descriptor for the same instance, for what the library cannot do: waiting beside
    /// other descriptors, learning a watch's number, and removing a watch without printing.
    private let direct: InotifySource
    private let loop: EventLoop
    private let onEvents: @Sendable () -> Void
    private var isLibraryOpen: Bool = true
    /// The folders given to the library, which leaks a record for each one it is given twice.
    private var identities: [Int: Fingerprint] = [:]
    private var known: Set<Fingerprint> = []
    private var endedWatchCount: Int = 0
    /// Whether the library may have events to give. Only a drain that stops early leaves it so.
    private var mayHaveEvents: Bool = false

    /// Fails if the library cannot open an instance that it can read without aborting or blocking.
    init?(loop: EventLoop, onEvents: @escaping @Sendable () -> Void) {
      guard !InotifyToolsCheck.hasFailed, let number = Self.openLibrary() else { return nil }
      let copy = try? Descriptor(owning: systemCall("dup") { fcntl(number, F_DUPFD_CLOEXEC, 0) })
      guard let copy, InotifyToolsCheck.readsWithoutBlocking(from: number, copy: copy),
        let direct = try? InotifySource(loop: loop, instance: copy, onEvents: onEvents)
      else {
        inotifytools_cleanup()
        return nil
      }
      self.direct = direct
      self.loop = loop
      self.onEvents = onEvents
    }

    deinit {
      guard isLibraryOpen else { return }
      // Buffered events would outlive the clean-up and reach the next instance.
      while inotifytools_next_events(0, 1) != nil {}
      inotifytools_cleanup()
    }

    func watch(_ target: Descriptor, for kinds: EventKinds) throws(SystemError) -> Int {
      let status = try target.status()
      // The library keeps a record of some 200 bytes for each watch that it adds, and needs none
      // to read the watch's events. There can be a file for each open document, so those skip it.
      guard status.kind == .folder else { return try direct.watch(target, for: kinds) }
      let identity = status.identity
      if isLibraryOpen, !known.contains(identity) {
        let mask = Int32(bitPattern: InotifySource.mask(for: kinds))
        let added = target.path.withCString { inotifytools_watch_file($0, mask) }
        if added == 0 { throw SystemError(inotifytools_error()) }
      }
      let watch = try direct.watch(target, for: kinds)
      identities[watch] = identity
      known.insert(identity)
      return watch
    }

    func unwatch(_ watch: Int) {
      direct.unwatch(watch)
      guard let identity = identities.removeValue(forKey: watch) else { return }
      known.remove(identity)
      endedWatchCount += 1
    }

    func drain(catchingUp: Bool, _ handle: (WatchEvent) -> Void) {
      guard isLibraryOpen else { return direct.drain(catchingUp: catchingUp, handle) }
      let backlog = direct.backlog
      var remaining = backlog + Self.libraryBufferSize
      if backlog != 0 { mayHaveEvents = true }
      // Any other timeout or count blocks or spins.
      while mayHaveEvents, let event = inotifytools_next_events(0, 1).map({ UnsafePointer($0) }) {
        handle(WatchEvent(event))
        remaining -= event.size
        if remaining < 0 { return loop.perform(onEvents) }
      }
      mayHaveEvents = false
      if endedWatchCount >= Self.garbageLimit { freeEndedWatches() }
    }

    /// The library frees its records only in its clean-up. So open it afresh, and put the running
    /// instance back under its new descriptor; no watch or event is lost.
    private func freeEndedWatches() {
      endedWatchCount = 0
      inotifytools_cleanup()
      isLibraryOpen = false
      guard let number = Self.openLibrary() else { return }
      isLibraryOpen = dw_replace_descriptor(number, direct.instance.number) >= 0
      if !isLibraryOpen { inotifytools_cleanup() }
    }

    /// Opens the library and returns its descriptor, made close-on-exec.
    private static func openLibrary() -> Int32? {
      guard inotifytools_initialize() != 0 else { return nil }
      // The library reads with `select`, which aborts the process from descriptor 1024 on.
      if let number = findDescriptor(), number < 1024, fcntl(number, F_SETFD, FD_CLOEXEC) == 0 {
        return number
      }
      inotifytools_cleanup()
      return nil
    }

    /// The library does not tell its descriptor. So have it watch a new socket, and look in
    /// `/proc/self/fdinfo` for the inotify instance that lists that socket's inode.
    private static func findDescriptor() -> Int32? {
      var ends: [Int32] = [0, 0]
      guard socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends) == 0
      else { return nil }
      let marker = Descriptor(owning: ends[0])
      close(ends[1])
      var status = stat()
      guard fstat(marker.number, &status) == 0,
        marker.path.withCString({ inotifytools_watch_file($0, IN_MOVE_SELF) }) != 0,
        let numbers = try? Descriptor("/proc/self/fd", to: .list).names()
      else { return nil }
      let sign = "ino:\(String(status.st_ino, radix: 16))"
      let found = numbers.first { number in
        guard (try? BytePath("/proc/self/fd/\(number)").linkTarget()) == "anon_inode:inotify",
          let facts = try? BytePath("/proc/self/fdinfo/\(number)").contents(limit: 4096)
        else { return false }
        let words = String(decoding: facts, as: UTF8.self).split(separator: " ")
        return words.filter { $0.hasPrefix("ino:") } == [sign[...]]
      }
      return withExtendedLifetime(marker) { found.flatMap { Int32($0.text) } }
    }
  }
#endif
