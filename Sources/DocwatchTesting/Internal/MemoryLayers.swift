import Docwatch
import FoundationEssentials

/// The layers of a configuration in a ``MemoryBackend``. They keep the paths that the app has given them.
final class MemoryLayers: LayerFiles {
  private let id: UUID = UUID()
  private let sources: [LayerSource]
  private let backend: MemoryBackend

  init(_ sources: [LayerSource], in backend: MemoryBackend) {
    self.sources = sources
    self.backend = backend
  }

  var scheduler: any Scheduler { backend.clock }

  func start(onChange: @escaping @Sendable () -> Void) {
    backend.state.withLock { $0.listeners[id] = { _ in onChange() } }
  }

  func stop() {
    _ = backend.state.withLock { $0.listeners.removeValue(forKey: id) }
  }

  func read() throws(DocwatchError) -> [LayerContent] {
    let (files, failure) = backend.state.withLock { ($0.files, $0.readFailure) }
    var contents: [LayerContent] = []
    for source in sources {
      var paths: [BytePath] = []
      switch source {
      case .variables(let variables, let prefix):
        contents.append(.variables(variables, prefix: prefix))
      case .file(let path): paths = [path]
      case .folder(let folder, _):
        let location = backend.location(of: folder)
        let names = files.keys.filter { $0.parent == location }.map(\.name)
        paths = names.filter(source.includes).sorted().map(folder.appending)
      }
      for path in paths {
        guard let file = files[backend.location(of: path)] else { continue }
        if let failure {
          throw DocwatchError(cannot: "read", path, MemoryBackend.simulated(failure))
        }
        contents.append(.file(path, file.content))
      }
    }
    return contents
  }
}
