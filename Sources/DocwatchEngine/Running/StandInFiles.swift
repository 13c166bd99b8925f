import DocwatchSystem

/// Files in memory that take the disk's place, for whatever is opened with options that name them.
package protocol StandInFiles: Sendable {
  var backend: any ContainerBackend { get }
  /// Where a path that the app has given lies among these files.
  func location(of path: BytePath) -> BytePath
  /// For the layers of a configuration.
  func layers(_ sources: [LayerSource]) -> any LayerFiles
}

extension ContainerOptions {
  /// The absolute path for one that the app has given.
  package func location(of path: BytePath) throws -> BytePath {
    try standIn?.location(of: path) ?? path.absolute()
  }
}
