import DocwatchFormats
import DocwatchSystem

/// A layered configuration that follows its files: the last good value, and those who observe it.
package final class LiveLayers<Value: Codable & Equatable & Sendable>: Sendable {
  package typealias Change = DocumentChange<LayerStack<Value>>

  private struct State {
    var stack: LayerStack<Value>
    var error: DocwatchError?
    var observers: [ChangeObserver<LayerStack<Value>>] = []

    func change(_ origin: ChangeOrigin) -> Change {
      Change(
        value: stack, origin: origin, status: error == nil ? .saved : .unreadable, error: error)
    }
  }

  /// Whether reloads are being made, and who waits for the next one; nil if none is due.
  private typealias Reloads = (isRunning: Bool, due: [@Sendable () -> Void]?)

  /// How many changed keys an error names.
  private static var mostNamed: Int { 8 }

  private let format: KeyedFormat<Value>
  private let validate: @Sendable (Value) throws -> Void
  private let options: ContainerOptions
  private let files: any LayerFiles
  private let state: Guarded<State>
  private let reloads: Guarded<Reloads> = Guarded((isRunning: true, due: nil))
  private let signal: ObservationSignal = ObservationSignal()

  /// Throws if the first load fails. `format` has the default value.
  package init(
    _ sources: [LayerSource], format: KeyedFormat<Value>, options: ContainerOptions,
    validate: @escaping @Sendable (Value) throws -> Void
  ) throws {
    self.format = format
    self.validate = validate
    self.options = options
    state = Guarded(State(stack: try LayerStack([], format: format)))
    files = try options.standIn?.layers(sources) ?? DiskLayers(sources, options: options)
    files.start { [weak self] in self?.reload() }
    load()
    if let error = current.error { throw error }
    files.scheduler.inBackground { self.runReloads() }
  }

  deinit {
    files.stop()
  }

  /// Reading it is tracked by Observation.
  package var current: (stack: LayerStack<Value>, error: DocwatchError?) {
    signal.noteRead()
    return state.withLock { ($0.stack, $0.error) }
  }

  /// Reads the layers again, in the background, and calls back once the result is published.
  package func reload(then completion: (@Sendable () -> Void)? = nil) {
    let starts = reloads.withLock { reloads in
      defer { reloads.isRunning = true }
      reloads.due = (reloads.due ?? []) + (completion.map { [$0] } ?? [])
      return !reloads.isRunning
    }
    if starts { files.scheduler.inBackground { self.runReloads() } }
  }

  /// Delivers the current state before it returns. Returns the way to stop.
  package func observe(_ handler: @escaping @Sendable (Change) -> Void) -> @Sendable () -> Void {
    let observer = ChangeObserver<LayerStack<Value>> { $0.map(handler) }
    state.withLock { state in
      observer.post(state.change(.initial))
      state.observers.append(observer)
    }
    observer.deliver()
    return { [self] in
      observer.cancel()
      state.withLock { $0.observers.removeAll { $0 === observer } }
    }
  }

  private func runReloads() {
    let takeDue: (inout Reloads) -> [@Sendable () -> Void]? = { reloads in
      reloads.isRunning = reloads.due != nil
      return reloads.due.take()
    }
    while let waiting = reloads.withLock(takeDue) {
      load()
      for completion in waiting { completion() }
    }
  }

  private func load() {
    let old = state.withLock { $0 }
    var (stack, failure) = (old.stack, DocwatchError?.none)
    do {
      stack = try validated(LayerStack(files.read(), format: format), after: old.stack)
    } catch {
      failure = error
    }
    let isNews =
      failure != old.error || stack.warnings != old.stack.warnings || stack.value != old.stack.value
      || !stack.changedKeys(since: old.stack).isEmpty
    let observers = state.withLock { state in
      (state.stack, state.error) = (stack, failure)
      if isNews { for observer in state.observers { observer.post(state.change(.external)) } }
      return state.observers
    }
    guard isNews else { return }
    for warning in stack.warnings where !old.stack.warnings.contains(warning) {
      options.warn(warning, on: files.scheduler)
    }
    signal.announce()
    for observer in observers { observer.deliver() }
  }

  /// Validation sees only the whole, so its error names the keys that have changed, with their places.
  private func validated(_ stack: LayerStack<Value>, after old: LayerStack<Value>)
    throws(DocwatchError) -> LayerStack<Value>
  {
    do {
      try validate(stack.value)
      return stack
    } catch {
      let changes = stack.changedKeys(since: old).prefix(Self.mostNamed).map {
        (key: $0.text, source: stack.source(at: $0))
      }
      let files: Set<String?> = Set(
        changes.map { if case .file(let path, _) = $0.source { path } else { nil } })
      let place = files.count == 1 ? files.first.flatMap { $0 } : nil
      let failure = DocwatchError(
        .undecodable, cannot: "use", BytePath(place ?? "the configuration"), "\(error)",
        cause: error)
      let list = changes.map { "\($0.key) (\($0.source))" }.joined(separator: ", ")
      throw changes.isEmpty ? failure : failure.adding("Changed: \(list).")
    }
  }
}
