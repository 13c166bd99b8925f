import DocwatchEngine
import DocwatchSystem
import Observation

/// Undo and redo of this process's own edits of a document. What other programs have written stays.
///
/// ```swift
/// let stack = UndoStack(board)
/// stack.group("Move card") { board.value.done.append(board.value.todo.removeFirst()) }
/// try stack.undo()
/// ```
///
/// It records every edit from its creation on, through whichever handle, wrapper or binding. Each is one
/// step, except that a group is one, and so is a run of typing. Its properties are tracked by Observation.
/// It is safe to use from any thread, but undo and redo through an isolated handle belong on its executor.
public final class UndoStack<Value: Equatable & Sendable>: Observable, Sendable {
  private typealias Steps = UndoSteps<Value>
  private typealias Side = WritableKeyPath<State, Steps>

  private struct State {
    var undo: Steps = Steps()
    var redo: Steps = Steps()
    /// The names of the groups that are open, outermost first.
    var groups: [String] = []
    /// Whether the open group has its step yet.
    var isGroupStarted: Bool = false
    /// The keystroke that the newest step ends with, and its time.
    var typing: (keystroke: Keystroke, time: Instant)?
    /// The thread that is undoing or redoing, whose edit is no new step.
    var replayingThread: UInt?
    /// The `summary` that observers were last told of.
    var published: [String?] = [nil, nil]

    /// The next edit begins a step of its own.
    mutating func endStep() {
      typing = nil
      isGroupStarted = false
    }

    /// All that observers can see.
    var summary: [String?] { [undo.newestName, redo.newestName] }
  }

  /// A longer pause ends a run of typing.
  private static var typingPause: Duration { .seconds(1) }

  private let handle: DocumentHandle<Value>
  private let limits: (steps: Int, bytes: Int)
  private let state: Guarded<State> = Guarded(State())
  private let signal: ObservationSignal = ObservationSignal()

  /// Starts to record.
  ///
  /// - Parameters:
  ///   - handle: The document.
  ///   - limit: How many steps are kept. Past that, the oldest is dropped.
  ///   - byteLimit: How many bytes of text or `Data` they may hold. The newest step is always kept.
  public init(_ handle: DocumentHandle<Value>, limit: Int = 200, byteLimit: Int = 32 << 20) {
    self.handle = handle
    limits = (limit, byteLimit)
    let listener = EditListener<Value>(
      record: { [weak self] in self?.record(editFrom: $0, to: $1) },
      publish: { [weak self] in self?.publish() })
    handle.memory.setListener(of: ObjectIdentifier(self), to: listener)
  }

  deinit {
    handle.memory.setListener(of: ObjectIdentifier(self), to: nil)
  }

  /// Whether there is a step to undo. It may yet turn out to overlap with a later edit.
  public var canUndo: Bool { undoName != nil }

  /// Whether there is a step to redo. A new edit drops those.
  public var canRedo: Bool { redoName != nil }

  /// The name of the step that ``undo()`` would take back: its group's, or else empty. Nil if there is none.
  public var undoName: String? {
    signal.noteRead()
    return state.withLock { $0.undo.newestName }
  }

  /// The same for ``redo()``.
  public var redoName: String? {
    signal.noteRead()
    return state.withLock { $0.redo.newestName }
  }

  /// Takes back the newest step. Returns false if there is none.
  ///
  /// - Throws: `DocwatchError` with the code `overlap` if a later edit has changed the same part. Nothing
  ///   changes then, and ``skipUndo()`` gets past the step.
  @discardableResult
  public func undo() throws -> Bool {
    try replay("undo the last edit of", from: \.undo, to: \.redo)
  }

  /// Makes the last step that was undone again. It returns and throws as ``undo()`` does, and
  /// ``skipRedo()`` gets past an overlap.
  @discardableResult
  public func redo() throws -> Bool {
    try replay("redo the edit of", from: \.redo, to: \.undo)
  }

  /// Forgets the step that ``undo()`` would take back, and leaves its edit in the document.
  public func skipUndo() {
    forget { $0.undo.removeNewest() }
  }

  /// Forgets the step that ``redo()`` would make again.
  public func skipRedo() {
    forget { $0.redo.removeNewest() }
  }

  /// Forgets all steps.
  public func removeAll() {
    forget { state in
      state.undo = Steps()
      state.redo = Steps()
    }
  }

  /// Makes one step of the edits in `body`, even if that throws. A group within a group is part of it.
  @discardableResult
  public func group<Result, Failure>(_ name: String, _ body: () throws(Failure) -> Result)
    throws(Failure) -> Result
  {
    beginGroup(name)
    defer { endGroup() }
    return try body()
  }

  /// Makes one step of all edits until ``endGroup()``, as for a drag that takes many events.
  public func beginGroup(_ name: String) {
    state.withLock { $0.groups.append(name) }
  }

  /// Ends the group that was begun last, if there is one.
  public func endGroup() {
    state.withLock { state in
      _ = state.groups.popLast()
      if state.groups.isEmpty { state.endStep() }
    }
  }

  private func record(editFrom before: Value, to after: Value) {
    let (isReplayed, group) = state.withLock {
      ($0.replayingThread == Threads.current, $0.groups.first)
    }
    if isReplayed { return }
    let keystroke = group == nil ? Keystroke(from: before, to: after) : nil
    let now = (try? handle.core.get().host.scheduler.now) ?? .zero
    state.withLock { state in
      let last = state.typing.flatMap { now - $0.time <= Self.typingPause ? $0.keystroke : nil }
      let goesOnTyping =
        last.flatMap { keystroke?.follows($0) } == true && state.undo.endsWith(before)
      if !goesOnTyping, !state.isGroupStarted { state.undo.beginStep(named: group ?? "") }
      state.undo.add(editFrom: before, to: after)
      state.undo.trim(toSteps: limits.steps, bytes: limits.bytes)
      state.redo = Steps()
      state.typing = keystroke.map { ($0, now) }
      state.isGroupStarted = group != nil
    }
  }

  /// Takes back the newest step of one side, and records that as a step of the other.
  private func replay(_ action: String, from source: Side, to target: Side) throws -> Bool {
    let core = try handle.core.get()
    try core.requireWritable()
    if core.isClosed { throw core.closedError }
    // What observers derive from the result is no new step either.
    defer { state.withLock { $0.replayingThread = nil } }
    return try handle.editDocument { memory in
      guard let step = state.withLock({ $0[keyPath: source].newest }) else { return false }
      let start = memory.untrackedValue
      var value = start
      for edit in step.edits.reversed() {
        guard
          let earlier = core.codec.takingBack(
            editFrom: edit.before, to: edit.after, in: value, at: core.path)
        else {
          throw DocwatchError(
            .overlap, cannot: action, core.path, "a later edit has changed the same part")
        }
        value = earlier
      }
      state.withLock { state in
        state[keyPath: source].removeNewest()
        state[keyPath: target].beginStep(named: step.name)
        state[keyPath: target].add(editFrom: start, to: value)
        state[keyPath: target].trim(toSteps: limits.steps, bytes: limits.bytes)
        state.endStep()
        state.replayingThread = Threads.current
      }
      core.set(value)
      return true
    }
  }

  private func forget(_ body: (inout State) -> Void) {
    state.withLock { state in
      body(&state)
      state.endStep()
    }
    publish()
  }

  private func publish() {
    let isNews = state.withLock { state in
      let summary = state.summary
      return exchange(&state.published, with: summary) != summary
    }
    if isNews { signal.announce() }
  }
}
