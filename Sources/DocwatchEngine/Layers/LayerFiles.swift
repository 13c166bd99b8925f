import DocwatchFormats
import DocwatchSystem

/// The files of a layered configuration: on disk, or in memory for a test.
package protocol LayerFiles: Sendable {
  var scheduler: any Scheduler { get }
  /// `onChange` is called when any layer may have changed, come or gone. It must not block.
  func start(onChange: @escaping @Sendable () -> Void)
  /// The layers that exist, as they were at one moment. It may block.
  func read() throws(DocwatchError) -> [LayerContent]
  func stop()
}

/// Real files, watched through the kernel.
final class DiskLayers: LayerFiles {
  private let sources: [LayerSource]
  private let watch: LayerWatch
  private let reader: Guarded<LayerReader>

  init(_ sources: [LayerSource], options: ContainerOptions) throws {
    self.sources = try sources.map { try $0.absolute() }
    watch = try LayerWatch(options: options)
    reader = Guarded(LayerReader(self.sources, options: options))
  }

  var scheduler: any Scheduler { watch.loop }

  func start(onChange: @escaping @Sendable () -> Void) {
    watch.start(sources, onChange: onChange)
  }

  func read() throws(DocwatchError) -> [LayerContent] {
    try reader.withLock { reader throws(DocwatchError) in try reader.read(watch: watch.follow) }
  }

  func stop() {
    watch.stop()
  }
}
