import CLinux
import Docwatch

/// How much of the heap each watched file takes, with the allocator's overhead and tables' slack.
func bytesPerWatch(ofFilesIn folder: BytePath) throws -> Int {
  @Sendable func heapInUse() -> Int { mallinfo2().uordblks + mallinfo2().hblkhd }
  let paths = try folder.absolute().entries
  let context = try WatchContext(options: WatchOptions())
  return context.hub.loop.performAndWait {
    // The first one starts what all share.
    var watches = [FileWatch(paths[0], context: context) { _ in }]
    watches.reserveCapacity(paths.count)
    let before = heapInUse()
    for path in paths[1...] { watches.append(FileWatch(path, context: context) { _ in }) }
    defer { for watch in watches { watch.stop() } }
    return (heapInUse() - before) / (paths.count - 1)
  }
}
