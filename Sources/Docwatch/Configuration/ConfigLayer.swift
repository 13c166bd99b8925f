import DocwatchEngine
import DocwatchSystem
import FoundationEssentials

/// One place that a ``LayeredConfig`` takes values from.
public struct ConfigLayer: Sendable {
  /// It is given the extension that the format's files usually have.
  let source: @Sendable (_ usualExtension: String) -> LayerSource

  /// A file, which need not exist.
  public static func file(_ path: String) -> ConfigLayer {
    ConfigLayer { _ in .file(BytePath(path)) }
  }

  /// The files in a folder, which need not exist, in the order of their names' bytes.
  ///
  /// - Parameters:
  ///   - path: The folder.
  ///   - fileExtension: What the files' names end in after a dot; nil for the format's usual one.
  /// - Returns: The layer.
  public static func folder(_ path: String, fileExtension: String? = nil) -> ConfigLayer {
    ConfigLayer { .folder(BytePath(path), extension: fileExtension ?? $0) }
  }

  /// The variables whose names start with `prefix` and an underscore. With `MYD`, the key
  /// `database.maxConnections` is `MYD_DATABASE_MAX_CONNECTIONS`.
  public static func environment(
    prefix: String, variables: [String: String] = ProcessInfo.processInfo.environment
  ) -> ConfigLayer {
    let start = prefix.isEmpty || prefix.hasSuffix("_") ? prefix : prefix + "_"
    let own = variables.filter { $0.key.hasPrefix(start) }
    return ConfigLayer { _ in .variables(own, prefix: start) }
  }

  /// From lowest to highest: `/etc/APP`, `$XDG_CONFIG_DIRS` from last to first, and `$XDG_CONFIG_HOME`.
  /// In each, the file comes before those in its folder `FILE.d`.
  public static func standard(app: String, file: String) throws -> [ConfigLayer] {
    let relative: BytePath
    do {
      relative = try DocumentContainer.normalized(BytePath(file))
    } catch {
      throw DocwatchError(cannot: "open", BytePath(file), error)
    }
    return try Places.configurationFolders(ofApp: app).flatMap { folder in
      let path = folder.appending(relative)
      let dropIns = BytePath(path.bytes + ".d".utf8)
      return [
        ConfigLayer { _ in .file(path) },
        ConfigLayer { _ in .folder(dropIns, extension: path.fileExtension) },
      ]
    }
  }
}
