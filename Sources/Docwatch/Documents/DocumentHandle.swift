import DocwatchEngine
import DocwatchSystem
import Observation

/// An open document: its value, its status, and the ways to follow and save it.
///
/// It is safe to use from any thread. Reading ``value``, ``status``, ``error`` or ``conflicts`` is
/// tracked by Observation.
@dynamicMemberLookup
public final class DocumentHandle<Value: Equatable & Sendable>: Observable, Sendable {
  let memory: Memory<Value>
  /// Nil for a wrapper whose document could not be opened. Its edits stay in memory, which also has
  /// the reason as its read failure.
  private let openCore: DocumentCore<Value>?

  var core: Result<DocumentCore<Value>, DocwatchError> {
    if let openCore { return .success(openCore) }
    return .failure(
      memory.readFailure ?? DocwatchError(.closed, cannot: "open", "", "it is closed"))
  }

  init(_ core: DocumentCore<Value>) {
    openCore = core
    memory = core.memory
  }

  init(failure: DocwatchError, value: Value, codec: Codec<Value>) {
    openCore = nil
    memory = Memory(value, codec: codec)
    memory.noteReadFailure(failure)
  }

  /// The value. Setting it does no I/O, and a change in place, such as `+=`, is atomic in this
  /// process. A read-only handle keeps its value, and shows the attempt in ``error``.
  ///
  /// Do not pass it `inout` to an `async` function: other edits would block their threads until
  /// that returns.
  public var value: Value {
    get { memory.value }
    set {
      memory.beginEdit()
      record(newValue)
      endEdit()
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

  /// The conflict copies of this document.
  public var conflicts: [ConflictCopy] { memory.conflicts }

  /// The keys in the file that the type does not know, if its format's options ask to be warned of them.
  public var warnings: [DocwatchError] { memory.warnings }

  /// Changes the value atomically in this process. If `change` throws, nothing changes.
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

  /// Drops the unsaved edits, and goes back to what the file held.
  public func revert() {
    memory.revert()
    openCore?.saveSoon()
    memory.publish()
  }

  func beginEdit() -> Memory<Value>.Snapshot {
    memory.beginEdit()
    return memory.snapshot
  }

  /// An edit that the same thread has made meanwhile, from inside this one, is merged with it.
  func commit(_ edited: Value?, since start: Memory<Value>.Snapshot) {
    commit(edited, from: memory.revision == start.revision ? nil : start.value)
  }

  /// Ends the edit that `beginEdit` began. `ancestor` is what it was made from, if that may be
  /// out of date.
  func commit(_ edited: Value?, from ancestor: Value?) {
    if let edited, let ancestor, let openCore {
      openCore.set(edited, from: ancestor)
    } else if let edited {
      record(edited)
    }
    endEdit()
  }

  private func record(_ value: Value) {
    if let openCore { openCore.set(value) } else { memory.set(value) }
  }

  private func endEdit() {
    memory.endEdit()
    memory.publish()
  }
}
