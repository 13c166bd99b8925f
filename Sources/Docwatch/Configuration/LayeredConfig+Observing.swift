import DocwatchEngine
import DocwatchFormats
import DocwatchSystem

/// What a ``LayeredConfig``'s observers are told. It can be logged: its description holds no value.
public struct ConfigChange<Value: Sendable>: Sendable, CustomStringConvertible {
  /// The last good value.
  public let value: Value
  /// The keys that differ from the last change that this observer got, sorted and spelled as in the
  /// files: `database.max_connections`. A list is one key.
  public let changedKeys: [String]
  /// Why the layers as they are now are not being used.
  public let error: DocwatchError?
  /// The unknown keys and variables, if the format's options ask to be warned of them.
  public let warnings: [DocwatchError]

  /// The changed keys, the error and the warnings.
  public var description: String {
    let keys = changedKeys.isEmpty ? [] : ["Changed: \(changedKeys.joined(separator: ", "))."]
    let sentences = keys + ([error].compactMap { $0 } + warnings).map(\.description)
    return sentences.isEmpty ? "Nothing has changed." : sentences.joined(separator: " ").printable
  }
}

extension LayeredConfig {
  /// The current state, then each new value, error or warning. For a slow reader, several changes
  /// become one.
  public var changes: AsyncStream<ConfigChange<Value>> {
    let next = Self.differences()
    let (states, continuation) = AsyncStream.makeStream(
      of: LiveLayers<Value>.Change.self, bufferingPolicy: .bufferingNewest(1))
    let stop = layers.observe { continuation.yield($0) }
    continuation.onTermination = { _ in stop() }
    return AsyncStream { await states.first { _ in true }.map(next) }
  }

  /// Calls `handler` with the current state before returning, then as for ``changes``, on a background
  /// thread, until the token is cancelled or released.
  public func observe(_ handler: @escaping @Sendable (ConfigChange<Value>) -> Void)
    -> ObservationToken
  {
    let next = Self.differences()
    return ObservationToken(stop: layers.observe { handler(next($0)) })
  }

  /// Compares each state that it is given with the one before.
  private static func differences() -> @Sendable (LiveLayers<Value>.Change) -> ConfigChange<Value> {
    let last = Guarded<LayerStack<Value>?>(nil)
    return { change in
      let stack = change.value
      let old = last.withLock { last in
        defer { last = stack }
        return last
      }
      return ConfigChange(
        value: stack.value, changedKeys: stack.changedKeys(since: old ?? stack).map(\.text),
        error: change.error, warnings: stack.warnings)
    }
  }
}
