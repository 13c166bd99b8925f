import DocwatchSystem
import Glibc

/// Something that collects hints, and acts on them in two steps.
protocol WatchClient: AnyObject {
  /// Looks at the disk. If further events arrive meanwhile, it is called again before `publish`.
  func examine()
  func publish()
}

/// The process's back ends, and the cycle that turns their events into reports.
///
/// Everything here and in the objects that subscribe is confined to the event loop's thread, which
/// makes it `Sendable`.
package final class WatchHub: @unchecked Sendable {
  private enum Source: Hashable {
    case inotifyTools, inotify
    case polling(Duration)
  }

  private static let instance: Guarded<WatchHub?> = Guarded(nil)
  /// How often one cycle reads events before it publishes all the same.
  private static let maximumRounds: Int = 4

  package let loop: EventLoop
  /// Every event from before this moment has been handed out.
  private(set) var drainedAt: Instant = .zero
  private var channels: [Source: Channel] = [:]
  /// Set when libinotifytools failed to open, so that it is not tried again for every watch.
  private var isLibraryUnusable: Bool = false
  private var mounts: MountTable?
  private var touched: [ObjectIdentifier: any WatchClient] = [:]

  package static func shared() throws(SystemError) -> WatchHub {
    let loop = try EventLoop.shared()
    return instance.withLock { instance in
      let hub = instance ?? WatchHub(loop: loop)
      instance = hub
      return hub
    }
  }

  private init(loop: EventLoop) {
    self.loop = loop
  }

  /// Asks for `client` to be examined and published in this cycle or the next.
  func touch(_ client: any WatchClient) {
    loop.assertIsCurrent()
    touched[ObjectIdentifier(client)] = client
  }

  /// Runs `work` at `deadline`, followed by a cycle.
  @discardableResult
  func schedule(at deadline: Instant, _ work: @escaping () -> Void) -> Alarm {
    loop.assertIsCurrent()
    nonisolated(unsafe) let work = work  // It stays on the loop.
    return loop.schedule(at: deadline) {
      work()
      self.cycle()
    }
  }

  /// Reads events, lets clients look at the disk, reads events again, and lets them publish.
  ///
  /// Say a file is closed, and the next writer truncates it just before a client looks. The client
  /// sees an empty file. The second read brings the truncation's event, so the client looks again
  /// and waits for that writer, instead of reporting the empty file as finished.
  ///
  /// - Parameters:
  ///   - catchingUp: Polls now, so that the cycle covers every change made so far.
  ///   - checkingMounts: Looks for new and ended mounts, as catching up does.
  ///   - overflowing: Throws the waiting events away as an overflow would; for tests.
  package func cycle(
    catchingUp: Bool = false, checkingMounts: Bool = false, overflowing: Bool = false
  ) {
    loop.assertIsCurrent()
    if catchingUp || checkingMounts, let changed = mounts?.takeChanges(), !changed.isEmpty {
      for channel in channels.values { channel.requestRescan(under: changed) }
    }
    var examined: [ObjectIdentifier: any WatchClient] = [:]
    for round in 0..<Self.maximumRounds {
      drainedAt = loop.now
      for channel in channels.values {
        channel.drain(catchingUp: catchingUp && round == 0, dropping: overflowing && round == 0)
      }
      if touched.isEmpty { break }
      while !touched.isEmpty {
        let clients = touched
        touched = [:]
        for client in clients.values { client.examine() }
        examined.merge(clients) { first, _ in first }
      }
    }
    for client in examined.values { client.publish() }
    for (source, channel) in channels where channel.isUnused { channels[source] = nil }
    if channels.isEmpty { (isLibraryUnusable, mounts) = (false, nil) }
  }

  /// Starts `subscription` on the inode at its path, polling where the kernel cannot or will not
  /// tell. Throws if nothing can be reached at the path.
  func subscribe(
    _ subscription: Subscription, in parent: Descriptor?, options: WatchOptions,
    warn: (DocwatchError) -> Void
  ) throws(SystemError) {
    loop.assertIsCurrent()
    let path = subscription.path
    mounts = mounts ?? (try? MountTable(loop: loop) { self.cycle(checkingMounts: true) })
    let target = try Descriptor(parent == nil ? path : path.name, in: parent, to: .pin)
    if options.backend != .polling {
      do {
        let channel = try kernelChannel(for: options.backend)
        subscription.inKernel = try channel.add(subscription, on: target)
        if !target.isRemote { return }
      } catch {
        // We may enter this folder and not read it, like many a `/home`. If the watch is only for
        // a rare event, such as the folder's renaming, that is not worth polling for ever.
        let isForRareEvent = subscription.scope == .itself || !subscription.kinds.contains(.created)
        if error.number == EACCES, isForRareEvent { return }
        if error.number != EACCES { warn(Self.warning(for: error, at: path)) }
      }
    }
    let source = Source.polling(options.pollInterval)
    let poller =
      channels[source]
      ?? Channel(PollingSource(loop: loop, interval: options.pollInterval) { self.cycle() })
    channels[source] = poller
    subscription.inPoller = try poller.add(subscription, on: target)
  }

  private func kernelChannel(for backend: WatchBackend) throws(SystemError) -> Channel {
    if backend == .automatic, let channel = channels[.inotifyTools] { return channel }
    #if InotifyTools
      if backend == .automatic, !isLibraryUnusable {
        channels[.inotifyTools] = InotifyToolsSource(loop: loop) { self.cycle() }.map(Channel.init)
        if let channel = channels[.inotifyTools] { return channel }
        isLibraryUnusable = true
      }
    #endif
    if let channel = channels[.inotify] { return channel }
    let channel = Channel(try InotifySource(loop: loop) { self.cycle() })
    channels[.inotify] = channel
    return channel
  }

  private static func warning(for error: SystemError, at path: BytePath) -> DocwatchError {
    let reason =
      switch error.number {
      case ENOSPC: "the limit on watches is reached (raise the sysctl fs.inotify.max_user_watches)"
      case EMFILE:
        "the limit on inotify instances is reached (raise the sysctl fs.inotify.max_user_instances)"
      default: "inotify failed (\(error))"
      }
    return DocwatchError(
      .watchLimit, cannot: "watch", path, "\(reason); what is left is polled", cause: error)
  }
}
