import DocwatchSystem

/// Follows one path, whatever it leads to: through links, replaced folders, and folders that do
/// not exist yet. Confined to the event loop.
final class PathWatch: WatchClient, Hashable {
  private enum Link {
    case own(Subscription, Fingerprint)
    case shared(AncestorWatch)

    var step: Route.Step {
      switch self {
      case .own(let own, let identity):
        Route.Step(path: own.path, identity: identity, scope: own.scope, kinds: own.kinds)
      case .shared(let ancestor): ancestor.step
      }
    }

    var object: AnyObject {
      switch self {
      case .own(let subscription, _): subscription
      case .shared(let ancestor): ancestor
      }
    }
  }

  /// The coarsest step of any filesystem's timestamps (FAT's).
  private static let timestampStep: Duration = .seconds(2)

  private let path: BytePath
  private let context: WatchContext
  private let fileKinds: EventKinds
  private let onOpening: ((EventKinds) -> Void)?
  private let onChange: (Activity) -> Void
  private var links: [Link] = []
  private var activity: Activity = Activity()
  private var hasEvents: Bool = false
  /// Whether there has been an event other than a write, which cannot change the route.
  private var mayLeadElsewhere: Bool = false
  /// Whether every watch must be made afresh, since one may have ended.
  private var isSuspect: Bool = false
  /// Whether the file was so fresh at the last look that a write might leave its stamp the same.
  private var wasFresh: Bool = false
  private var isStopped: Bool = false

  private(set) var target: (path: BytePath, status: FileStatus)? {
    didSet {
      wasFresh =
        target.map { $0.status.kind == .file && $0.status.stamp.age < Self.timestampStep }
        ?? false
    }
  }

  /// - Parameters:
  ///   - path: An absolute path.
  ///   - context: The hub and options to use.
  ///   - onOpening: Told when the file is opened or closed.
  ///   - onChange: Called in the examining step when the path may lead to something else or new.
  init(
    _ path: BytePath, context: WatchContext, onOpening: ((EventKinds) -> Void)? = nil,
    onChange: @escaping (Activity) -> Void
  ) {
    self.path = path
    self.context = context
    self.onOpening = onOpening
    self.onChange = onChange
    fileKinds = onOpening == nil ? .content : [.content, .opened, .readerClosed]
    attach()
  }

  func stop() {
    isStopped = true
    replaceLinks(with: [])
  }

  func note(_ event: WatchEvent) {
    if event.kinds.includesAny(of: [.opened, .readerClosed, .writerClosed]) {
      onOpening?(event.kinds)
      if !event.kinds.contains(.writerClosed) { return }
    }
    activity.note(event.kinds)
    if !event.kinds.contains(.anything) { hasEvents = true }
    if !event.kinds.isSubset(of: [.written, .writerClosed]) { mayLeadElsewhere = true }
    if event.kinds.includesAny(of: [.anything, .ended]) { isSuspect = true }
    context.hub.touch(self)
  }

  func examine() {
    if isStopped { return }
    let (before, mustReport, seen) = (signature, hasEvents || wasFresh, activity)
    let place = target?.path
    (activity, hasEvents) = (Activity(), false)
    if mayLeadElsewhere || !refreshTarget() { attach() }
    mayLeadElsewhere = false
    if mustReport || signature != before || target?.path != place {
      onChange(seen.considering(size: target?.status.size))
    }
  }

  func publish() {}

  private var signature: FileStamp? {
    guard let status = target?.status else { return nil }
    var stamp = status.stamp
    // What is in a folder is not this watch's business.
    if status.kind == .folder {
      (stamp.size, stamp.modified, stamp.changed) = (0, .distantPast, .distantPast)
    }
    return stamp
  }

  /// Returns false if the same file is no longer there.
  private func refreshTarget() -> Bool {
    guard let (path, old) = target, let new = try? FileStatus(of: path),
      new.identity == old.identity
    else { return false }
    target = (path, new)
    return true
  }

  /// Watches the route, then walks it again: a change in between would have gone unseen.
  private func attach() {
    for _ in 0..<8 {
      let route = Route(to: path, fileKinds: fileKinds)
      target = route.target
      if !isSuspect, links.lazy.map({ $0.step }).elementsEqual(route.steps) { return }
      replaceLinks(
        with: route.steps.compactMap { step in
          (isSuspect ? nil : links.first { $0.step == step }) ?? link(to: step)
        })
      isSuspect = false
    }
    // The path will not hold still, or there is no descriptor to spare.
    context.hub.schedule(at: .now + context.options.settleTime) {
      self.note(WatchEvent(kinds: .anything))
    }
  }

  private func link(to step: Route.Step) -> Link? {
    if step.isAncestor { return AncestorWatch.join(step, as: self, in: context).map(Link.shared) }
    let own = try? context.subscribe(at: step.path, step.scope, step.kinds, handle: note)
    return own.map { .own($0, step.identity) }
  }

  private func replaceLinks(with new: [Link]) {
    for old in links where !new.contains(where: { $0.object === old.object }) {
      switch old {
      case .own(let subscription, _): subscription.cancel()
      case .shared(let ancestor): ancestor.leave(self)
      }
    }
    links = new
  }

  static func == (left: PathWatch, right: PathWatch) -> Bool { left === right }

  func hash(into hasher: inout Hasher) {
    hasher.combine(ObjectIdentifier(self))
  }
}
