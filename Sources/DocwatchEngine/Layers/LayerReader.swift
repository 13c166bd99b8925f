import DocwatchFormats
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher

/// Reads all the layers of a configuration as they were at one moment.
///
/// It notes where each path leads, reads the files, and looks again. If anything has moved meanwhile,
/// as when Kubernetes swaps the folder behind a ConfigMap's links, it starts over.
struct LayerReader {
  /// Where a path has led.
  private struct Target: Equatable {
    let path: BytePath
    let resolved: BytePath
    /// Nil if there is no file.
    let stamp: FileStamp?
  }

  private let sources: [LayerSource]
  private let options: ContainerOptions
  private let files: DiskStore
  /// The paths that led to a file at the last read; nil before the first.
  private var present: Set<BytePath>?

  init(_ sources: [LayerSource], options: ContainerOptions) {
    self.sources = sources
    self.options = options
    files = DiskStore(sizeLimit: options.sizeLimit, limits: options.watching.limits)
  }

  /// Blocks. `watch` is given the paths before they are read.
  mutating func read(watch: (Set<BytePath>) -> Void) throws(DocwatchError) -> [LayerContent] {
    let (clock, settleTime) = (files.clock, options.watching.settleTime)
    let lastPause = clock.now + options.maximumDelay
    let deadline = lastPause + options.watching.writerTimeout * 2
    while true {
      let before = try targets()
      watch(Set(before.joined().map(\.path)))
      let found = Self.existing(among: before)
      // A file that has gone may be in the middle of a save, and one change is often the first of several.
      if let present, !present.isSubset(of: found) {
        clock.sleep(for: settleTime)
      } else if present != nil, clock.now < lastPause {
        clock.sleep(for: settleTime / 2)
      }
      let contents = Result { () throws(DocwatchError) in try self.contents(of: before) }
      let after = try targets()
      guard let moved = zip(before, after).first(where: !=) else {
        present = found
        return try contents.get()
      }
      // What has stayed away for the whole pause is not waited for again.
      present?.formIntersection(found.union(Self.existing(among: after)))
      guard clock.now < deadline else {
        let path = (moved.0 + moved.1).first { moved.0.contains($0) != moved.1.contains($0) }?.path
        throw DocwatchError(.busy, cannot: "read", path ?? "", "it changes without pause")
      }
    }
  }

  private static func existing(among targets: [[Target]]) -> Set<BytePath> {
    Set(targets.joined().filter { $0.stamp != nil }.map(\.path))
  }

  /// For each source.
  private func targets() throws(DocwatchError) -> [[Target]] {
    try sources.map { (source) throws(DocwatchError) in
      try source.paths().map { path in
        let resolved = path.canonical()
        let stamp = try? FileStatus(of: resolved, followLinks: true).stamp
        return Target(path: path, resolved: resolved, stamp: stamp)
      }
    }
  }

  private func contents(of targets: [[Target]]) throws(DocwatchError) -> [LayerContent] {
    var contents: [LayerContent] = []
    for (source, targets) in zip(sources, targets) {
      if case .variables(let variables, let prefix) = source {
        contents.append(.variables(variables, prefix: prefix))
      }
      for target in targets {
        let read = WholeRead(
          files.storage(for: target.resolved, permissions: nil), limits: files.limits)
        do {
          if let reading = try read.wait(on: files.clock) {
            contents.append(.file(target.path, reading.content))
          }
        } catch {
          throw DocwatchError(cannot: "read", target.path, error)
        }
      }
    }
    return contents
  }
}
