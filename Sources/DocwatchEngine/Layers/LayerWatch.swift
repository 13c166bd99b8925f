import DocwatchSystem
import DocwatchWatcher

/// Tells when any layer of a configuration may have changed, come or gone. Its mutable state is confined
/// to the event loop, which makes it `Sendable`.
final class LayerWatch: @unchecked Sendable {
  let loop: EventLoop
  private let context: WatchContext
  private var files: [BytePath: FileWatch] = [:]
  private var folders: [NameIndex] = []
  /// Called on the event loop.
  private var onChange: @Sendable () -> Void = {}

  init(options: ContainerOptions) throws {
    let loop = try EventLoop.shared()
    self.loop = loop
    context = try WatchContext(options: options.watching) { options.warn($0, on: loop) }
  }

  func start(_ sources: [LayerSource], onChange: @escaping @Sendable () -> Void) {
    loop.performAndWait { [self] in
      for source in sources {
        guard case .folder(let folder, _) = source else { continue }
        folders.append(
          NameIndex(folder, context: context) { name in
            source.includes(name) ? Fingerprint(name.bytes) : nil
          } onChange: { [self] _, _, _ in
            self.onChange()
          })
      }
      self.onChange = onChange
    }
  }

  /// Watches these files, and no others.
  func follow(_ paths: Set<BytePath>) {
    loop.performAndWait { [self] in
      for path in Set(files.keys).subtracting(paths) { files.removeValue(forKey: path)?.stop() }
      for path in paths.subtracting(files.keys) {
        files[path] = FileWatch(path, context: context) { [self] _ in onChange() }
      }
    }
  }

  func stop() {
    loop.perform { [self] in
      for watch in files.values { watch.stop() }
      for index in folders { index.stop() }
      (files, folders) = ([:], [])
      context.hub.cycle()
    }
  }
}
