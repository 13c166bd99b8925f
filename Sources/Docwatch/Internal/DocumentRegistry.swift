import DocwatchEngine
import DocwatchSystem

/// The process's open documents by path, so that all who open one share one state, also through
/// different containers of the same folder. It keeps none of them alive.
final class DocumentRegistry: Sendable {
  /// Stands for a container. The registry's lock guards it, which makes it `Sendable`.
  final class Member: @unchecked Sendable {
    fileprivate var isClosed: Bool = false
    /// The members of an entry that has no other, which all such entries share.
    fileprivate lazy var alone: [Weak] = [Weak(member: self)]
  }

  private struct Entry {
    weak var core: (any OpenDocument)?
    weak var handle: AnyObject?
    var members: [Weak] = []

    var isOpen: Bool { handle != nil || core?.isDirty == true }

    func has(_ member: Member) -> Bool { members.contains { $0.member === member } }
  }

  fileprivate struct Weak {
    weak var member: Member?
  }

  private struct Table {
    var entries: [BytePath: Entry] = [:]
    /// The size at which entries of released documents are next swept out.
    var sweepAt: Int = 64

    mutating func remove(_ document: any OpenDocument, likelyAt path: BytePath?) -> Entry? {
      let key =
        path.flatMap { entries[$0]?.core === document ? $0 : nil }
        ?? entries.first { $0.value.core === document }?.key
      return key.flatMap { entries.removeValue(forKey: $0) }
    }
  }

  static let shared: DocumentRegistry = DocumentRegistry()
  private let table: Guarded<Table> = Guarded(Table())

  func handle<Value>(
    at path: BytePath, for member: Member, codec: Codec<Value>, open: () -> DocumentCore<Value>
  ) throws(Refusal) -> DocumentHandle<Value> {
    try table.withLock { table throws(Refusal) in
      if member.isClosed { throw Refusal(.closed, "its container is closed") }
      var entry = table.entries[path] ?? Entry()
      let handle: DocumentHandle<Value>
      let existing = entry.handle
      // A document that nobody holds and that has nothing to save is as good as closed.
      if let other = entry.core, entry.isOpen {
        guard let core = other as? DocumentCore<Value>, core.codec.formatName == codec.formatName
        else { throw Refusal(.typeMismatch, "it is already open as \(other.typeName)") }
        handle = existing as? DocumentHandle<Value> ?? DocumentHandle(core)
      } else {
        let core = open()
        handle = DocumentHandle(core)
        entry = Entry(core: core)
      }
      entry.handle = handle
      // One released container stands for all: its handles must outlive the others' closing.
      let released = entry.members.first { $0.member == nil }
      entry.members = entry.members.filter { $0.member != nil && $0.member !== member }
      let others = entry.members + (released.map { [$0] } ?? [])
      entry.members = others.isEmpty ? member.alone : member.alone + others
      // The document's own path is usually equal, and then its bytes are stored once.
      table.entries[entry.core.flatMap { $0.path == path ? $0.path : nil } ?? path] = entry
      if table.entries.count >= table.sweepAt {
        table.entries = table.entries.filter { $0.value.core != nil }
        table.sweepAt = 2 * table.entries.count + 64
      }
      return handle
    }
  }

  func isClosed(_ member: Member) -> Bool { table.withLock { _ in member.isClosed } }

  func document(at path: BytePath) -> (any OpenDocument)? {
    table.withLock { $0.entries[path]?.core }
  }

  /// Those at a path, or below it, with the paths that they are known by.
  func documents(within path: BytePath) -> [(key: BytePath, document: any OpenDocument)] {
    table.withLock { table in
      table.entries.compactMap { key, entry in
        key.isWithin(path) ? entry.core.map { (key, $0) } : nil
      }
    }
  }

  /// Whether a document at the path is held, or has something to save.
  func isOpen(_ path: BytePath) -> Bool {
    table.withLock { $0.entries[path]?.isOpen ?? false }
  }

  /// `old` is the path that it is known by, which saves a search.
  func move(_ document: any OpenDocument, from old: BytePath? = nil, to path: BytePath) {
    table.withLock { table in
      guard let entry = table.remove(document, likelyAt: old) else { return }
      // A document that is open there already keeps the path. This one must still be flushed.
      let isTaken = table.entries[path]?.isOpen ?? false
      table.entries[isTaken ? "moved \(ObjectIdentifier(document))" : path] = entry
    }
  }

  func remove(_ document: any OpenDocument) {
    let path = document.path
    _ = table.withLock { $0.remove(document, likelyAt: path) }
  }

  func documents(of member: Member) -> [any OpenDocument] {
    table.withLock { $0.entries.values.filter { $0.has(member) }.compactMap(\.core) }
  }

  /// Lets the container open no more, and returns what it has open.
  func close(_ member: Member) -> [any OpenDocument] {
    table.withLock { _ in member.isClosed = true }
    return documents(of: member)
  }

  /// Takes out the documents of a closed container that no other container has open.
  func removeUnshared(_ member: Member) -> [any OpenDocument] {
    table.withLock { table in
      var unshared: [BytePath: Entry] = [:]
      for (path, var entry) in table.entries where entry.has(member) {
        entry.members.removeAll { $0.member === member }
        table.entries[path] = entry
        if entry.members.isEmpty { unshared[path] = entry }
      }
      for path in unshared.keys { table.entries[path] = nil }
      return unshared.values.compactMap(\.core)
    }
  }
}
