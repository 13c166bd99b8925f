import Synchronization

/// Holds an object from its first use on, and hands it out without a lock.
///
/// Unlike `AtomicLazyReference` it is not generic, so generic callers look up no type for it, and
/// ThreadSanitizer sees its ordering. `reference` is atomic and takes only `Sendable` objects, which
/// makes it `Sendable`.
final class FirstUse: @unchecked Sendable {
  private let reference: Atomic<Unmanaged<AnyObject>?> = Atomic(nil)

  deinit {
    reference.load(ordering: .acquiring)?.release()
  }

  /// Always asked for as the same type. Of threads that make one at once, all get the first's.
  @inline(__always) func object<Object: AnyObject & Sendable>(or make: () -> Object) -> Object {
    let held = reference.load(ordering: .acquiring) ?? keep(make())
    return Unmanaged<Object>.fromOpaque(held.toOpaque()).takeUnretainedValue()
  }

  private func keep(_ object: AnyObject) -> Unmanaged<AnyObject> {
    let new = Unmanaged.passRetained(object)
    let (_, earlier) = reference.compareExchange(
      expected: nil, desired: new, ordering: .acquiringAndReleasing)
    if earlier != nil { new.release() }
    return earlier ?? new
  }
}
