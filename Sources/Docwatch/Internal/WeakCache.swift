import DocwatchSystem

/// One object for each of some other objects, its owners. It keeps neither alive.
struct WeakCache: Sendable {
  private struct Weak {
    /// A released owner's address can come to mean another.
    weak var owner: AnyObject?
    weak var object: (any AnyObject & Sendable)?
  }

  private struct Table {
    var entries: [ObjectIdentifier: Weak] = [:]
    /// The size at which entries of released objects are next swept out.
    var sweepAt: Int = 16

    func object(for owner: AnyObject) -> (any AnyObject & Sendable)? {
      entries[ObjectIdentifier(owner)].flatMap { $0.owner === owner ? $0.object : nil }
    }
  }

  private let table: Guarded<Table> = Guarded(Table())

  /// `make` runs with no lock held. Of threads that make one at once, all get the first's.
  func object<Object: AnyObject & Sendable>(for owner: AnyObject, or make: () -> Object) -> Object {
    if let known = table.withLock({ $0.object(for: owner) }) as? Object { return known }
    let made = make()
    return table.withLock { table in
      if let known = table.object(for: owner) as? Object { return known }
      table.entries[ObjectIdentifier(owner)] = Weak(owner: owner, object: made)
      if table.entries.count >= table.sweepAt {
        table.entries = table.entries.filter { $0.value.object != nil }
        table.sweepAt = 2 * table.entries.count + 16
      }
      return made
    }
  }
}
