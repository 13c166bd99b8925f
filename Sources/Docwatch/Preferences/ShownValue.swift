import DocwatchEngine
import DocwatchSystem

/// A copy of a document's value whose parts can be observed one by one. Reads come from here, so that whoever has read
/// a part hears when it changes.
///
/// The lock of `state` guards `copy` and the slots too, which makes it `Sendable`. They stand outside it for the same
/// reason as in `Memory`.
final class ShownValue<Whole: Equatable & Sendable>: @unchecked Sendable {
  /// One part's value, kept so that a read follows no key path.
  final class Slot<Value>: @unchecked Sendable {
    let signal: ObservationSignal = ObservationSignal()
    @exclusivity(unchecked) fileprivate var value: Value

    fileprivate init(_ value: Value) {
      self.value = value
    }
  }

  private let memory: Memory<Whole>
  private let state: Guarded<SlotList> = Guarded(SlotList())
  @exclusivity(unchecked) private var copy: Whole

  init(of memory: Memory<Whole>) {
    self.memory = memory
    copy = memory.untrackedValue
    memory.follow(as: ObjectIdentifier(self)) { [weak self] in self?.refresh() }
    refresh()
  }

  deinit {
    memory.stopFollowing(as: ObjectIdentifier(self))
  }

  var value: Whole { state.withLock { _ in copy } }

  func value<Value>(in slot: Slot<Value>) -> Value {
    slot.signal.noteRead()
    return state.withLock { _ in slot.value }
  }

  func slot<Value: Equatable>(at keyPath: KeyPath<Whole, Value>) -> Slot<Value> {
    state.withLock { state in
      if let slot = state.slots[keyPath] as? Slot<Value> { return slot }
      let slot = Slot(copy[keyPath: keyPath])
      state.slots[keyPath] = slot
      state.updates.append { [unowned self] in
        let old = slot.value
        slot.value = copy[keyPath: keyPath]
        return old == slot.value ? nil : slot.signal
      }
      return slot
    }
  }

  /// An editor calls this too, since another thread may be the one that publishes its edit.
  func refresh() {
    let changed: [ObservationSignal] = state.withLock { state in
      let count = memory.valueChangeCount
      guard count != state.valueChangeCount else { return [] }
      state.valueChangeCount = count
      copy = memory.untrackedValue
      return state.updates.compactMap { $0() }
    }
    for signal in changed { signal.announce() }
  }
}

private struct SlotList {
  var slots: [AnyKeyPath: AnyObject] = [:]
  /// Each takes in its part of the copy, and gives its signal if that differs from the old.
  var updates: [() -> ObservationSignal?] = []
  /// The memory's, when the copy was taken.
  var valueChangeCount: UInt32?
}
