import DocwatchSystem

/// Keeps track of certain names in one folder, by key, so that the folder is listed once and not
/// for each question. The folder need not exist. Confined to the event loop.
package final class NameIndex {
  private let context: WatchContext
  private let key: (BytePath) -> Fingerprint?
  private let onChange: (_ key: Fingerprint, _ name: BytePath, _ exists: Bool) -> Void
  private var watch: PathWatch?
  private var subscription: Subscription?
  private var names: [Fingerprint: Set<BytePath>] = [:]
  private var hinted: Set<BytePath> = []
  private var needsListing: Bool = false

  /// - Parameters:
  ///   - folder: An absolute path.
  ///   - context: The hub and options to use.
  ///   - key: Gives nil for a name of no interest.
  ///   - onChange: Told of each name that has come or gone.
  package init(
    _ folder: BytePath, context: WatchContext, key: @escaping (BytePath) -> Fingerprint?,
    onChange: @escaping (_ key: Fingerprint, _ name: BytePath, _ exists: Bool) -> Void
  ) {
    self.context = context
    self.key = key
    self.onChange = onChange
    watch = PathWatch(folder, context: context) { _ in self.list() }
    list()
  }

  package func stop() {
    watch?.stop()
    watch = nil
    subscription?.cancel()
    subscription = nil
  }

  package subscript(key: Fingerprint) -> Set<BytePath> { names[key] ?? [] }

  private var location: BytePath? { watch?.target?.path }

  private func list() {
    needsListing = false
    let previous = subscription
    subscription = try? location.map {
      try context.subscribe(at: $0, .everyEntry, .naming) { self.note($0) }
    }
    previous?.cancel()
    let found = Set((try? location.map { try Descriptor($0, to: .list).names() }) ?? [])
    for name in found.union(names.values.joined()) { record(name, exists: found.contains(name)) }
  }

  private func note(_ event: WatchEvent) {
    if let name = event.name {
      guard key(name) != nil else { return }
      hinted.insert(name)
    } else {
      needsListing = true
    }
    context.hub.touch(self)
  }

  private func record(_ name: BytePath, exists: Bool) {
    guard let key = key(name), self[key].contains(name) != exists else { return }
    if exists { names[key, default: []].insert(name) } else { names[key]?.remove(name) }
    if self[key].isEmpty { names[key] = nil }
    onChange(key, name, exists)
  }
}

extension NameIndex: WatchClient {
  func examine() {
    guard let location else { return }
    for name in hinted {
      record(name, exists: (try? FileStatus(of: location.appending(name))) != nil)
    }
    hinted = []
    if needsListing { list() }
  }

  func publish() {}
}
