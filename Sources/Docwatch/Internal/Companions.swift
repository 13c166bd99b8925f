import DocwatchSystem

/// One object for each of some other objects, for as long as anybody holds it. Each must keep its other
/// object alive, whose address could else come to mean a new one.
struct Companions: Sendable {
  private struct Weak {
    weak var object: (any AnyObject & Sendable)?
  }

  private struct Table {
    var entries: [ObjectIdentifier: Weak] = [:]
    /// The size at which entries of released objects are next swept out.
    var sweepAt: Int = 16
  }

  private let table: Guarded<Table> = Guarded(Table())

  /// `make` runs with no lock held. Of threads that make one at once, all get the first's.
  func object<Object: AnyObject & Sendable>(for other: AnyObject, or make: () -> Object) -> Object {
    let key = ObjectIdentifier(other)
    if let known = table.withLock({ $0.entries[key]?.object }) as? Object { return known }
    let made = make()
    return table.withLock { table in
      if let known = table.entries[key]?.object as? Object { return known }
      table.entries[key] = Weak(object: made)
      if table.entries.count >= table.sweepAt {
        table.entries = table.entries.filter { $0.value.object != nil }
        table.sweepAt = 2 * table.entries.count + 16
      }
      return made
    }
  }
}
