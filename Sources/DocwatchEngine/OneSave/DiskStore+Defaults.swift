import DocwatchStorage
import DocwatchWatcher

extension DiskStore {
  /// With the usual limits. Conflict copies go beside their documents.
  package init(
    sizeLimit: Int = ContainerOptions().sizeLimit, limits: WaitLimits = WatchOptions().limits
  ) {
    self.init(FileStorage.Settings(sizeLimit: sizeLimit), limits: limits)
  }
}
