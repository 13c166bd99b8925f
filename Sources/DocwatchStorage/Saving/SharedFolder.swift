import CLinux
import DocwatchSystem
import Glibc
import Synchronization

/// An open folder and its lock, shared by the documents of this process that are busy in it.
///
/// `flock` keeps other processes out, and dies with its holder. Within the process only the same
/// name is kept out, so that a batch of documents is saved in parallel.
final class SharedFolder: Sendable {
  private struct Holders {
    var names: Set<BytePath> = []
    var isExclusive: Bool = false
    var since: Instant = .zero
  }

  private struct Weak {
    weak var folder: SharedFolder?
  }

  /// Saves that overlap would keep the lock for ever. So after a while none is let in, and the lock
  /// is then left alone for longer than other processes take between two tries.
  private static let longestHold: Duration = .milliseconds(500)
  private static let pause: Duration = .milliseconds(30)
  private static let pauses: Guarded<[Fingerprint: Instant]> = Guarded([:])
  private static let open: Guarded<[Fingerprint: Weak]> = Guarded([:])

  let descriptor: Descriptor
  /// Goes into the names of temporary files. While this object lives it holds a lock on the byte
  /// of that number, by which others tell files in use from those left by a crash.
  let owner: Int64 = .random(in: 0..<(1 << 62))
  private let identity: Fingerprint
  private let holders: Guarded<Holders> = Guarded(Holders())
  /// How many calls of `synchronize()` have begun, and how many of those are known to be served.
  private let syncsWanted: Atomic<Int> = Atomic(0)
  private let syncsServed: Guarded<Int> = Guarded(0)

  static func at(_ path: BytePath) throws(SystemError) -> SharedFolder {
    let descriptor = try Descriptor(path, to: .list)
    let identity = try descriptor.status().identity
    return open.withLock { open in
      let folder = open[identity]?.folder ?? SharedFolder(descriptor, identity)
      open[identity] = Weak(folder: folder)
      return folder
    }
  }

  private init(_ descriptor: Descriptor, _ identity: Fingerprint) {
    self.descriptor = descriptor
    self.identity = identity
    dw_claim(descriptor.number, owner)
  }

  deinit {
    // A successor is let go of outside the lock, since its own deinit takes that.
    _ = Self.open.withLock { open in
      let successor = open[identity]?.folder
      if successor == nil { open[identity] = nil }
      return successor
    }
  }

  func isAlive(owner other: Int64) -> Bool {
    other == owner || dw_is_claimed(descriptor.number, other) == 1
  }

  /// Never waits. A filesystem that has no such locks counts as granting them.
  func lock(_ name: BytePath, exclusively: Bool) -> Bool {
    holders.withLock { holders in
      let now = Instant.now
      if !holders.names.isEmpty, now > holders.since + Self.longestHold { return false }
      if holders.names.isEmpty {
        if now < (Self.pauses.withLock { $0[identity] } ?? .zero) { return false }
        let operation = (exclusively ? LOCK_EX : LOCK_SH) | LOCK_NB
        if flock(descriptor.number, operation) != 0, errno == EWOULDBLOCK { return false }
        (holders.isExclusive, holders.since) = (exclusively, now)
      }
      return (holders.isExclusive || !exclusively) && holders.names.insert(name).inserted
    }
  }

  func unlock(_ name: BytePath) {
    holders.withLock { holders in
      holders.names.remove(name)
      guard holders.names.isEmpty else { return }
      flock(descriptor.number, LOCK_UN)
      let now = Instant.now
      guard now > holders.since + Self.longestHold else { return }
      Self.pauses.withLock { pauses in
        pauses = pauses.filter { $0.value > now }
        pauses[identity] = now + Self.pause
      }
    }
  }

  /// Makes the changes to names so far durable. One `fsync` serves all who asked before it began,
  /// so a batch of saves needs few.
  func synchronize() throws(SystemError) {
    let ticket = syncsWanted.add(1, ordering: .sequentiallyConsistent).newValue
    try syncsServed.withLock { served throws(SystemError) in
      guard served < ticket else { return }
      let wanted = syncsWanted.load(ordering: .sequentiallyConsistent)
      try descriptor.synchronize()
      served = wanted
    }
  }

  func remove(_ name: BytePath) throws {
    _ = try unlessAbsent {
      try systemCall("unlink") { name.withCString { unlinkat(descriptor.number, $0, 0) } }
    }
  }

  func exchange(_ first: BytePath, _ second: BytePath) throws(SystemError) {
    try call("exchange", first, second) { dw_exchange($0, $1, $2) }
  }

  func rename(_ old: BytePath, over new: BytePath) throws(SystemError) {
    try call("rename", old, new) { renameat($0, $1, $0, $2) }
  }

  /// Renames unless the new name is taken; then it returns false.
  func rename(_ old: BytePath, toFree new: BytePath) throws -> Bool {
    do {
      try call("rename", old, new) { dw_rename_without_replacing($0, $1, $2) }
      return true
    } catch {
      if error.number == EEXIST { return false }
      guard error.isUnsupported else { throw error }
      return try renameThroughLink(old, toFree: new)
    }
  }

  /// A new link cannot replace anything either. Without links, only a look beforehand is left.
  private func renameThroughLink(_ old: BytePath, toFree new: BytePath) throws -> Bool {
    do {
      try call("link", old, new) { linkat($0, $1, $0, $2, 0) }
      // The new name stands; a name left over is cleared by the next open.
      try? remove(old)
    } catch {
      if error.number == EEXIST { return false }
      guard error.isUnsupported || error.number == EPERM else { throw error }
      let taken = try unlessAbsent { try FileStatus(of: new, in: descriptor) }
      if taken != nil { return false }
      try rename(old, over: new)
    }
    return true
  }

  private func call(
    _ name: String, _ first: BytePath, _ second: BytePath,
    _ body: (Int32, UnsafePointer<CChar>, UnsafePointer<CChar>) -> Int32
  ) throws(SystemError) {
    try systemCall(name) {
      first.withCString { first in second.withCString { body(descriptor.number, first, $0) } }
    }
  }
}
