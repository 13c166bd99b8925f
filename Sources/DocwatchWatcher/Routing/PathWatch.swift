import DocwatchSystem

/// Follows one path, whatever it leads to: through links, replaced folders, and folders that do
/// not exist yet. There is one for each open document, so it is kept small. Confined to the event
/// loop.
final class PathWatch: WatchClient, Hashable {
  /// A subscription that serves this path alone, and the inode that it was made for.
  private struct OwnWatch {
    let subscription: Subscription
    let identity: Fingerprint

    var step: Route.Step {
      Route.Step(
        path: subscription.path, identity: identity, scope: subscription.scope,
        kinds: subscription.kinds)
    }
  }

  let context: WatchContext
  private let path: BytePath
  private let onOpening: ((EventKinds) -> Void)?
  private let onChange: (Activity) -> Void
  /// The last folder on the way, through which those above it are watched too.
  private var ancestors: AncestorWatch?
  private var ownWatches: [OwnWatch] = []
  /// Nil while the path leads nowhere.
  private(set) var target: Route.Target?
  private var activity: Activity = Activity()
  private var hasEvents: Bool = false
  /// Whether there has been an event other than a write, which cannot change the route.
  private var mayLeadElsewhere: Bool = false
  /// Whether every watch must be made afresh, since one may have ended.
  private var needsNewWatches: Bool = false
  private var isStopped: Bool = false

  /// - Parameters:
  ///   - path: An absolute path.
  ///   - context: The hub and options to use.
  ///   - onOpening: Told when the file is opened or closed.
  ///   - onChange: Called in the examining step when the path may lead to something else or new.
  init(
    _ path: BytePath, context: WatchContext, onOpening: ((EventKinds) -> Void)? = nil,
    onChange: @escaping (Activity) -> Void
  ) {
    context.hub.loop.assertIsCurrent()
    self.path = path
    self.context = context
    self.onOpening = onOpening
    self.onChange = onChange
    attach()
  }

  func stop() {
    context.hub.loop.assertIsCurrent()
    isStopped = true
    replaceWatches(with: [], ancestors: nil)
  }

  func note(_ event: WatchEvent) {
    if event.kinds.includesAny(of: [.opened, .readerClosed, .writerClosed]) {
      onOpening?(event.kinds)
      if !event.kinds.contains(.writerClosed) { return }
    }
    activity.note(event.kinds)
    if !event.kinds.contains(.anything) { hasEvents = true }
    if !event.kinds.isSubset(of: [.written, .writerClosed]) { mayLeadElsewhere = true }
    if event.kinds.includesAny(of: [.anything, .ended]) { needsNewWatches = true }
    context.hub.touch(self)
  }

  func examine() {
    if isStopped { return }
    let (before, seen) = (target, activity)
    let mustReport = hasEvents || before?.wasJustChanged == true
    activity = Activity()
    hasEvents = false
    if mayLeadElsewhere || !refreshTarget() { attach() }
    mayLeadElsewhere = false
    if mustReport || target?.digest != before?.digest || target?.path != before?.path {
      onChange(seen.considering(isEmpty: target?.isEmpty == true))
    }
  }

  func publish() {}

  /// Returns false if the same file is no longer there.
  private func refreshTarget() -> Bool {
    guard let old = target, let new = try? FileStatus(of: old.path), new.identity == old.identity
    else { return false }
    target = Route.Target(old.path, new)
    return true
  }

  /// Watches the route, then walks it again: a change in between would have gone unseen.
  private func attach() {
    let fileKinds: EventKinds = onOpening == nil ? .content : [.content, .opened, .readerClosed]
    for _ in 0..<8 {
      var route = Route(to: path, fileKinds: fileKinds)
      if let found = route.target?.path { route.target?.path = sharingStorage(found) }
      target = route.target
      if !needsNewWatches, ancestors?.steps == route.ancestors,
        ownWatches.map(\.step) == route.steps
      {
        return
      }
      watch(route)
    }
    // The path keeps changing, or there is no descriptor to spare. Try again later.
    context.hub.schedule(at: .now + context.options.settleTime) {
      self.note(WatchEvent(kinds: .anything))
    }
  }

  /// The new watches are made before the old ones end, so that no event falls in between.
  private func watch(_ route: Route) {
    let folder = AncestorWatch.join(route.ancestors, as: self, in: context)
    let reusable = needsNewWatches ? [] : ownWatches
    let watches: [OwnWatch] = route.steps.compactMap { step in
      if let existing = reusable.first(where: { $0.step == step }) { return existing }
      let path = sharingStorage(step.path, folder: folder.path)
      let subscription = try? context.subscribe(at: path, step.scope, step.kinds) { self.note($0) }
      return subscription.map { OwnWatch(subscription: $0, identity: step.identity) }
    }
    replaceWatches(with: watches, ancestors: folder)
    needsNewWatches = false
  }

  private func replaceWatches(with watches: [OwnWatch], ancestors: AncestorWatch?) {
    for old in ownWatches where !watches.contains(where: { $0.subscription === old.subscription }) {
      old.subscription.cancel()
    }
    if self.ancestors !== ancestors { self.ancestors?.leave(self) }
    ownWatches = watches
    self.ancestors = ancestors
  }

  /// An equal path that is being kept anyway, if there is one, so that its bytes are stored once.
  private func sharingStorage(_ other: BytePath, folder: BytePath? = nil) -> BytePath {
    [path, folder, target?.path].first { $0 == other }.flatMap { $0 } ?? other
  }

  static func == (left: PathWatch, right: PathWatch) -> Bool { left === right }

  func hash(into hasher: inout Hasher) {
    hasher.combine(ObjectIdentifier(self))
  }
}
