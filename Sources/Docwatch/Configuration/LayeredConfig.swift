import DocwatchEngine
import DocwatchFormats
import DocwatchSystem
import Observation

/// A program's configuration from several files and the environment, kept up to date. It never writes.
///
/// ```swift
/// let config = try LayeredConfig(
///   app: "myd", file: "config.toml", default: Config(), format: .toml(), environmentPrefix: "MYD")
/// print(config.value.port, config.source(of: \.port))
/// ```
///
/// Tables merge by key, and any other value replaces the one below it. Layers may come and go. While
/// one is broken, the last good value stays. It is safe to use from any thread, and reading it is
/// tracked by Observation.
public final class LayeredConfig<Value: Codable & Equatable & Sendable>: Observable, Sendable {
  let layers: LiveLayers<Value>

  /// Follows the usual places of an app's configuration. Throws if the first load fails.
  ///
  /// - Parameters:
  ///   - app: The name of the app's folder in each of the places of ``ConfigLayer/standard(app:file:)``.
  ///   - file: The file's path within that folder.
  ///   - defaultValue: The lowest layer.
  ///   - format: How the files are written.
  ///   - environmentPrefix: What the names of the highest layer's variables start with; nil for none.
  ///   - options: The size limit, how files are watched, and who is told of warnings.
  ///   - validate: Throws for a whole value that must not be used.
  public convenience init(
    app: String, file: String, default defaultValue: Value, format: KeyedFormat<Value>,
    environmentPrefix: String? = nil, options: ContainerOptions = ContainerOptions(),
    validate: @escaping @Sendable (Value) throws -> Void = { _ in }
  ) throws {
    let variables = environmentPrefix.map { [ConfigLayer.environment(prefix: $0)] } ?? []
    try self.init(
      layers: ConfigLayer.standard(app: app, file: file) + variables, default: defaultValue,
      format: format, options: options, validate: validate)
  }

  /// Follows these layers, from lowest to highest. Throws if the first load fails.
  public init(
    layers: [ConfigLayer], default defaultValue: Value, format: KeyedFormat<Value>,
    options: ContainerOptions = ContainerOptions(),
    validate: @escaping @Sendable (Value) throws -> Void = { _ in }
  ) throws {
    do {
      self.layers = try LiveLayers(
        layers.map { $0.source(format.fileExtension) },
        format: format.withDefault(defaultValue),
        options: options, validate: validate)
    } catch {
      throw DocwatchError(cannot: "open", "the configuration", error)
    }
  }

  /// The last good value. Read it once for all the keys that must belong together.
  public var value: Value { layers.current.stack.value }

  /// Why the layers as they are now are not being used.
  public var error: DocwatchError? { layers.current.error }

  /// The unknown keys and variables, if the format's options ask to be warned of them.
  public var warnings: [DocwatchError] { layers.current.stack.warnings }

  /// What has set a stored property of ``value``. For a table, that is the highest layer with any of it.
  public func source(of keyPath: PartialKeyPath<Value>) -> ConfigSource {
    layers.current.stack.source(of: keyPath)
  }

  /// The same for a key as the files spell it, such as `limits.uploads` in a dictionary.
  public func source(ofKey key: String) -> ConfigSource {
    layers.current.stack.source(ofKey: key)
  }

  /// Returns once every change made to the files before the call has been published.
  public func barrier() async {
    await withCheckedContinuation { continuation in layers.reload { continuation.resume() } }
  }
}
