import DocwatchEngine
import DocwatchSystem

/// Which preferences have changed.
public struct PreferenceChange<Values: Preferences>: Sendable {
  /// All the preferences before.
  public let old: Values
  /// All the preferences now.
  public let new: Values
  /// The changed keys, as the file spells them.
  public let keys: Set<String>

  /// Whether this preference is among the changed ones.
  public func contains(_ keyPath: KeyPath<Values, some Equatable>) -> Bool {
    old[keyPath: keyPath] != new[keyPath: keyPath]
  }
}

extension PreferenceStore {
  /// Calls `handler` with one preference's value before returning, and then each time that it
  /// changes, until the token is cancelled or released.
  public func observe<Value: Equatable & Sendable>(
    _ keyPath: KeyPath<Values, Value>, _ handler: @escaping @Sendable (Value) -> Void
  ) -> ObservationToken {
    let next = Self.distinctValues(of: keyPath)
    return document.observe { next($0).map(handler) }
  }

  /// The same with every later call made on `executor`, so that `handler` need not be `Sendable`. Call
  /// this, and cancel the token, only where that executor runs.
  public func observe<Value: Equatable & Sendable>(
    _ keyPath: KeyPath<Values, Value>, on executor: HostExecutor,
    _ handler: @escaping (Value) -> Void
  ) -> ObservationToken {
    let next = Self.distinctValues(of: keyPath)
    return document.observe(on: executor) { next($0).map(handler) }
  }

  /// One preference's value, and then each new one. A slow reader gets the newest.
  public func values<Value: Equatable & Sendable>(of keyPath: KeyPath<Values, Value>)
    -> AsyncStream<Value>
  {
    stream(of: Self.distinctValues(of: keyPath))
  }

  /// The keys that change from now on. For a slow reader, several changes become one.
  public var changes: AsyncStream<PreferenceChange<Values>> {
    let last = Guarded(document.shown.untrackedValue.values)
    return stream { [format] change in
      let new = change.value.values
      let old = last.withLock { last in
        defer { last = new }
        return last
      }
      let keys = format.keys(changedFrom: old, to: new)
      return keys.isEmpty ? nil : PreferenceChange(old: old, new: new, keys: keys)
    }
  }

  private static func distinctValues<Value: Equatable & Sendable>(
    of keyPath: KeyPath<Values, Value>
  )
    -> @Sendable (DocumentChange<File>) -> Value?
  {
    // A key path is immutable.
    nonisolated(unsafe) let keyPath = keyPath
    let last = Guarded<Value?>(nil)
    return { change in
      let value = change.value.values[keyPath: keyPath]
      return last.withLock { last in
        defer { last = value }
        return last == .some(value) ? nil : .some(value)
      }
    }
  }

  /// Picks from the document's changes as the reader asks, so nothing queues up.
  private func stream<Element: Sendable>(
    of pick: @escaping @Sendable (DocumentChange<File>) -> Element?
  ) -> AsyncStream<Element> {
    let changes = document.changes
    return AsyncStream {
      for await change in changes {
        if let element = pick(change) { return element }
      }
      return nil
    }
  }
}
