import DocwatchSystem

/// The watch on a folder for its own renaming, shared by all the paths that lead through it.
///
/// These form a tree. The watch for `/home/me/notes/a.md` is a member of the node for `notes` alone,
/// and hears of a renamed `me` because that node passes its events down. So a file costs the same
/// however deep it lies. Confined to the event loop.
final class AncestorWatch {
  private let parent: AncestorWatch?
  /// Nil for the root, which cannot be renamed.
  private let step: Route.Step?
  private var subscription: Subscription?
  private var children: [Route.Step: AncestorWatch] = [:]
  private var members: Set<PathWatch> = []

  init(_ step: Route.Step? = nil, below parent: AncestorWatch? = nil) {
    self.step = step
    self.parent = parent
  }

  var path: BytePath? { step?.path }

  /// The folders from the root down to this one.
  var steps: [Route.Step] { sequence(first: self) { $0.parent }.compactMap(\.step).reversed() }

  /// Watches each folder, and makes `member` one of the last, which is returned. A folder that can
  /// no longer be reached is left out.
  static func join(_ steps: [Route.Step], as member: PathWatch, in context: WatchContext)
    -> AncestorWatch
  {
    let last = steps.reduce(context.rootAncestor) { $0.child(for: $1, in: context) ?? $0 }
    last.members.insert(member)
    return last
  }

  func leave(_ member: PathWatch) {
    members.remove(member)
    endIfUnused()
  }

  private func child(for step: Route.Step, in context: WatchContext) -> AncestorWatch? {
    let child = children[step] ?? AncestorWatch(step, below: self)
    // If the kernel refused the watch, no event says when it would allow it. So ask each time.
    if child.subscription?.isActive != true {
      child.subscription = try? context.subscribe(at: step.path, step.scope, step.kinds) {
        child.note($0)
      }
      if child.subscription == nil { return nil }
    }
    children[step] = child
    return child
  }

  private func note(_ event: WatchEvent) {
    // The kernel's watch may have ended. All members below will join again on hearing this, and
    // must get a new node.
    if event.kinds.includesAny(of: [.anything, .ended]) { detach() }
    passDown(event)
  }

  private func passDown(_ event: WatchEvent) {
    for member in members { member.note(event) }
    for child in children.values { child.passDown(event) }
  }

  private func detach() {
    if let step, parent?.children[step] === self { parent?.children[step] = nil }
  }

  private func endIfUnused() {
    guard members.isEmpty, children.isEmpty else { return }
    detach()
    subscription.take()?.cancel()
    parent?.endIfUnused()
  }
}
