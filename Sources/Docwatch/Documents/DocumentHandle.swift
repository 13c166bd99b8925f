import DocwatchEngine
import DocwatchSystem
import Observation

/// An open document: its value, its status, and the ways to follow and save it.
///
/// It is safe to use from any thread. Reading ``value``, ``status``, ``error`` or ``conflicts`` is
/// tracked by Observation.
@dynamicMemberLookup
public final class DocumentHandle<Value: Equatable & Sendable>: Observable, Sendable {
  /// What holds the value that this handle shows: the document's memory, or an isolated copy.
  let shown: Memory<Value>
  let isolation: Isolation<Value>?
  /// Nil for a wrapper whose document could not be opened. Its edits stay in memory, which also has
  /// the reason as its read failure.
  private let openCore: DocumentCore<Value>?

  /// The document's own, which all its handles share.
  var memory: Memory<Value> { openCore?.memory ?? shown }

  var core: Result<DocumentCore<Value>, DocwatchError> {
    if let openCore { return .success(openCore) }
    return .failure(
      memory.readFailure ?? DocwatchError(.closed, cannot: "open", "", "it is closed"))
  }

  init(_ core: DocumentCore<Value>, isolation: Isolation<Value>? = nil) {
    openCore = core
    self.isolation = isolation
    shown = isolation?.memory.shown ?? core.memory
  }

  init(failure: DocwatchError, value: Value, codec: Codec<Value>) {
    openCore = nil
    isolation = nil
    shown = Memory(value, codec: codec)
    shown.noteReadFailure(failure)
  }

  /// The value. Setting it does no I/O, and a change in place, such as `+=`, is atomic among all
  /// who use this handle. A read-only handle keeps its value, and shows the attempt in ``error``.
  ///
  /// It can change between any two reads, unless the handle is ``isolated(to:)``. To write back a copy
  /// that may be out of date, use ``set(_:basedOn:)``.
  ///
  /// Do not pass it `inout` to an `async` function: other edits would block their threads until
  /// that returns.
  public var value: Value {
    get { shown.value }
    set {
      shown.beginEdit()
      commit(newValue)
    }
    _modify {
      let start = beginEdit()
      var copy = start.value
      defer { commit(copy, since: start) }
      yield &copy
    }
  }

  /// The file's absolute path. That of a ``DocumentFolder``'s document follows renames.
  public var path: String {
    _ = memory.status
    switch core {
    case .success(let core): return core.path.text
    case .failure(let failure): return failure.path
    }
  }

  /// How the value stands to the file.
  public var status: DocumentStatus { memory.status }

  /// Why the status is `unreadable` or `saveFailed`.
  public var error: DocwatchError? { memory.error }

  /// The conflict copies of this document, oldest first.
  public var conflicts: [ConflictCopy] { memory.conflicts }

  /// The keys in the file that the type does not know, if its format's options ask to be warned of them.
  public var warnings: [DocwatchError] { memory.warnings }

  /// Changes the value atomically among all who use this handle. If `change` throws, nothing changes.
  ///
  /// `change` edits a copy, and may read or edit this or any document. Other edits of this document
  /// wait for it, with one exception: if two threads each edit the other's document from inside
  /// their own edit, one goes ahead, and the two edits of that document are merged.
  @discardableResult
  public func update<Result, Failure>(
    _ change: (inout Value) throws(Failure) -> Result
  ) throws(Failure) -> Result {
    let start = beginEdit()
    var edited: Value?
    defer { commit(edited, since: start) }
    var copy = start.value
    let result = try change(&copy)
    edited = copy
    return result
  }

  /// Takes the changes that lead from `original` to `edited`, and keeps all that has happened since
  /// `original` was read. Where the two overlap, the document's ``ConflictPolicy`` decides.
  ///
  /// ```swift
  /// let original = notes.value
  /// notes.set(try await translate(original), basedOn: original)
  /// ```
  public func set(_ edited: Value, basedOn original: Value) {
    shown.beginEdit()
    commit(edited, from: original)
  }

  /// Drops the unsaved edits, and goes back to what the file held.
  public func revert() {
    editDocument { $0.revert() }
    openCore?.saveSoon()
  }

  /// For an edit of the document as it is now, with all queued edits in it. An isolated handle shows the
  /// result at once, unless `edit` throws.
  func editDocument<Result>(_ edit: (Memory<Value>) throws -> Result) rethrows -> Result {
    let memory = memory
    memory.beginEdit()
    var isDone = false
    defer {
      memory.endEdit()
      if isDone { isolation?.memory.update() }
      memory.publish()
    }
    if let openCore { memory.mergeQueuedEdits(at: openCore.path) }
    let result = try edit(memory)
    isDone = true
    return result
  }

  func beginEdit() -> Memory<Value>.Snapshot {
    shown.beginEdit()
    return shown.snapshot
  }

  /// An edit that the same thread has made meanwhile, from inside this one, is merged with it.
  func commit(_ edited: Value?, since start: Memory<Value>.Snapshot) {
    commit(edited, from: shown.revision == start.revision ? nil : start.value)
  }

  /// Ends the edit that `beginEdit` began. `ancestor` is what it was made from, if that may be
  /// out of date.
  func commit(_ edited: Value?, from ancestor: Value?) {
    if let edited, let ancestor, let openCore, !openCore.codec.isReadOnly {
      record(
        memory.merging(edited, madeFrom: ancestor, into: shown.untrackedValue, at: openCore.path))
    } else if let edited {
      record(edited)
    }
    endEdit()
  }

  /// The same for a value that takes the place of whatever there is.
  func commit(_ value: Value) {
    record(value)
    endEdit()
  }

  private func record(_ value: Value) {
    if let isolation { return isolation.memory.set(value) }
    if let openCore { openCore.set(value, mayBeCheckedLater: true) } else { shown.set(value) }
  }

  private func endEdit() {
    shown.endEdit()
    isolation?.publish()
    shown.publish()
  }
}
