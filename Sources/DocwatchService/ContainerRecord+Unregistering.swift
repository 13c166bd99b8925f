import DocwatchEngine
import DocwatchHistory
import DocwatchSystem

extension ContainerRecord {
  /// Returns once the daemon and running apps have taken that in.
  package mutating func unregister(warn: @escaping (DocwatchError) -> Void) throws(DocwatchError) {
    isRegistered = false
    try HistoryStore(self, warn: warn).makingRoom(save)
    do {
      _ = try DaemonControl(stateFolder: stateFolder).status()
    } catch {
      warn(error)
    }
    _ = RunningApp.all(in: root, stateFolder: stateFolder)
  }
}
