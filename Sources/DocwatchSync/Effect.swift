import DocwatchHistory
import DocwatchSystem
import FoundationEssentials

/// Something that a step wants done. Effects are carried out in order; a failure or a kill may end that at
/// any point, and the next step finds out how far it came.
package enum Effect: Equatable {
  /// Two versions that could not be merged whole.
  package struct Conflict: Equatable {
    /// The file that has the winner.
    package let path: BytePath
    package let winner: Version
    package let loser: Version
    /// What both started from, if that is known.
    package let base: ContentHash?
  }

  /// What history is to say of a merge.
  package struct Source: Equatable {
    /// The versions that have gone into it, beside the one that it replaces.
    package var versions: [Version] = []
    /// Whether an ancestor was a guess.
    package var isInferred: Bool = false
    /// All that it stands for, the one that it replaces first; none if any has not been merged whole.
    var heads: [Version.ID] = []
  }

  /// Writes a merge into a file, unless that has changed since it held what is replaced. Nil stands for no file.
  case write(BytePath, Data?, replacing: ContentHash?, from: Source)
  /// Gives the file a new modification time, and so a new version, if it is still what was observed.
  case touch
  /// Puts the loser beside the file, unless a copy with that content is there.
  case keepCopy(Conflict)
  /// Has history remember how one of Syncthing's copies came about.
  case describe(copy: BytePath, Conflict)
  /// Removes one of Syncthing's copies, if it still holds what was observed.
  case remove(copy: BytePath)
  /// Makes one of those again, holding that version, unless its name is taken.
  case bringBack(copy: BytePath, Version.ID)
  /// Sets the modification time of one of those, if it still holds what was observed.
  case setTime(copy: BytePath, Timestamp)
  /// Tells history that a version has lost a conflict and is dealt with, and was not overwritten unseen.
  case dismissOverwrite(ContentHash)
  /// Adds to the devices that are known to write in the folder.
  case noteWritingDevices(Set<Device>)
  case store(FileState)
  /// Nil withdraws this device's record.
  case publish(Record?)
  /// Asks for another step, even if nothing changes.
  case wake(after: Duration)
}
