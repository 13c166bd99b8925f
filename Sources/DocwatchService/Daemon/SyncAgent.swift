import DocwatchHistory
import DocwatchSystem

/// Keeps a container in step with other devices. The daemon's program supplies it, so that nothing
/// else links what it needs.
package protocol SyncAgent: Sendable {
  /// Why it cannot work at the moment.
  var warning: String? { get }
  /// These files have changed, and history has them.
  func note(_ paths: [BytePath])
  /// Anything may have changed.
  func noteEverything()
  /// History may have missed saves up to now, as when its disk was full.
  func noteMissedSaves()
  /// Returns when it writes nothing any more.
  func stop()
}

package typealias SyncAgentMaker =
  @Sendable (ContainerRecord, ContainerRecord.Sync) throws -> any SyncAgent
