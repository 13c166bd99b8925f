@_exported import DocwatchSystem

/// Watches a folder and all below it, and reports each finished change to a file once.
///
/// ```swift
/// let watcher = try DirectoryWatcher(directory: "/home/me/notes")
/// for await batch in watcher.batches {
///   for change in batch.changes { print(change.kind, change.path) }
/// }
/// ```
///
/// A watcher has one reader: ``batches`` or ``observe(_:)``. Changes wait for it, folded to one a
/// file, so a slow reader misses steps but never the final state. Watching ends with ``stop()``
/// or with the last reference.
public final class DirectoryWatcher: Sendable {
  private let tree: TreeWatch
  private let loop: EventLoop
  private let delivery: BatchDelivery

  /// Scans the folder, which must exist. Every change after that is reported.
  public convenience init(
    directory: String, ignoring rules: IgnoreRules = IgnoreRules(),
    options: WatchOptions = WatchOptions()
  ) throws {
    try self.init(BytePath(directory), ignoring: rules, options: options)
  }

  package init(
    _ directory: BytePath, mustExist: Bool = true, ignoring rules: IgnoreRules,
    options: WatchOptions
  ) throws {
    do {
      let path = try directory.absolute()
      if mustExist {
        try FileStatus(of: path, followLinks: true).require(.folder)
        _ = try Descriptor(path, to: .list)
      }
      let context = try WatchContext(options: options)
      loop = context.hub.loop
      tree = loop.performAndWait { TreeWatch(path, rules: rules, context: context) }
      delivery = BatchDelivery(tree: tree, loop: loop)
    } catch {
      throw DocwatchError(cannot: "watch", directory, error)
    }
  }

  deinit {
    loop.perform(tree.stop)
  }

  /// The files, sorted by path. They reflect the changes delivered so far, so before any read or
  /// barrier this is the first listing.
  public func files() -> [WatchedFile] {
    let files = loop.performAndWait { [tree] in
      var files: [WatchedFile] = []
      tree.forEachFile { files.append(WatchedFile($0, $1)) }
      return files
    }
    return files.sorted { $0.bytePath < $1.bytePath }
  }

  /// How many ``files()`` there are.
  public var fileCount: Int {
    loop.performAndWait { [tree] in tree.fileCount }
  }

  package func locate(_ identity: Fingerprint) -> BytePath? {
    loop.performAndWait { [tree] in tree.locate(identity) }
  }

  /// The links that lead to a folder or to nothing, and so are not among the ``files()``.
  package func otherLinks() -> [BytePath] {
    loop.performAndWait { [tree] in tree.otherLinks }.sorted()
  }

  package var waitingWarnings: [DocwatchError] {
    loop.performAndWait { [tree] in tree.outbox.warnings }
  }

  /// The changes. Cancelling the reading task stops the watcher.
  public var batches: AsyncStream<WatchBatch> {
    AsyncStream {
      await withCheckedContinuation { continuation in
        self.loop.perform { self.tree.demand { continuation.resume(returning: $0) } }
      }
    } onCancel: {
      self.loop.perform(self.tree.stop)
    }
  }

  /// Calls `handler` with each batch, on a background thread, one call at a time.
  public func observe(_ handler: @escaping @Sendable (WatchBatch) -> Void) {
    observeUntilDone { batch, done in
      handler(batch)
      done()
    }
  }

  /// For a handler that has to wait for other work. It calls `done` instead of blocking its thread,
  /// which that work may need.
  package func observeUntilDone(
    _ handler: @escaping @Sendable (WatchBatch, _ done: @escaping @Sendable () -> Void) -> Void
  ) {
    loop.perform { [delivery] in delivery.start(handler) }
  }

  /// Returns once every change made before the call has been delivered: the handler has returned
  /// from it, or it waits in ``batches``. Writes nothing to the folder.
  public func barrier() async {
    await withCheckedContinuation { continuation in barrier { continuation.resume() } }
  }

  /// The same as ``barrier()``, for event loops that are not Swift's.
  public func barrier(_ completion: @escaping @Sendable () -> Void) {
    loop.perform { [tree, delivery, loop] in
      tree.barrier { delivery.afterDelivery { loop.inBackground(completion) } }
    }
  }

  /// Ends watching and releases the watches. A batch already under way is still delivered.
  public func stop() {
    loop.performAndWait(tree.stop)
  }
}
