/// The watch on a folder for its own renaming, shared by all the paths that lead through it.
/// Confined to the event loop.
final class AncestorWatch {
  let step: Route.Step
  private let context: WatchContext
  private var subscription: Subscription?
  private var members: Set<PathWatch> = []

  /// Nil if nothing can be reached at the step's path.
  static func join(_ step: Route.Step, as member: PathWatch, in context: WatchContext)
    -> AncestorWatch?
  {
    let ancestor = context.ancestorWatches[step] ?? AncestorWatch(step, context: context)
    ancestor?.members.insert(member)
    return ancestor
  }

  private init?(_ step: Route.Step, context: WatchContext) {
    (self.step, self.context) = (step, context)
    subscription = try? context.subscribe(at: step.path, step.scope, step.kinds, handle: note)
    guard let subscription else { return nil }
    // One that was refused would never hear that it should try again.
    if subscription.isActive { context.ancestorWatches[step] = self }
  }

  func leave(_ member: PathWatch) {
    members.remove(member)
    guard members.isEmpty else { return }
    retire()
    subscription.take()?.cancel()
  }

  private func note(_ event: WatchEvent) {
    // The watch may have ended, so its members are about to ask for a fresh one.
    if event.kinds.includesAny(of: [.anything, .ended]) { retire() }
    for member in members { member.note(event) }
  }

  private func retire() {
    if context.ancestorWatches[step] === self { context.ancestorWatches[step] = nil }
  }
}
