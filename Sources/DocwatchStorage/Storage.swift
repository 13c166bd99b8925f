import DocwatchSystem
import FoundationEssentials

/// Where one document is kept: a real file, or a simulated one. Used by one thread at a time.
package protocol Storage: AnyObject {
  /// Takes the lock that Docwatch processes share; nil if another holds it. Callers use `acquire`.
  func lock(_ mode: LockMode) throws -> (any LockedFile)?
  /// After a refusal: how the wait for that lock stands.
  func lockWait(_ mode: LockMode) -> LockWait
  /// Removes the folders that `createFolder` has made, if they are still empty.
  func removeNewFolders()

  /// Puts an edit that could not be saved where the next open finds it.
  func setAside(_ content: Data, base: Data?) throws -> any UnsavedEdit
  /// The edits set aside earlier that no running process is dealing with.
  func claimUnsavedEdits(warn: (any Error) -> Void) -> [any UnsavedEdit]

  func conflictExists(_ copy: BytePath) -> Bool

}

package enum LockMode {
  case shared, exclusive
  /// For a reader that has waited long enough.
  case unlocked
}

/// A file, for as long as its lock is held. Each write acts on what the last read found.
package protocol LockedFile: AnyObject {
  /// Nil if there is no file. `known` helps to recognise a file that is only growing.
  func read(known: Data?) throws -> Reading?

  /// Whether an absent file seems to have been moved aside just now by a program that is saving it.
  var isInAnothersSave: Bool { get }

  /// Whether the file is still as it was last read, and all who have it open for writing are known
  /// to append. It is slow to find out.
  var isOnlyAppendedTo: Bool { get }

  /// Makes the document's folder if there is none. If so, it returns true, and the lock has to
  /// be taken again, as there was no folder to lock.
  func createFolder() throws -> Bool

  /// Puts `content` in the file's place. If this throws or loses the race, the file is as it was.
  ///
  /// - Parameters:
  ///   - content: The new bytes.
  ///   - seen: The old bytes that `content` takes into account.
  ///   - force: Goes ahead even if the file has changed since, wherever the change can be
  ///     recovered from the displaced file.
  func replace(with content: Data, seen: Data?, force: Bool) throws -> Replacement

  /// Appends in place, and returns the file up to the end of `tail`: others may have appended
  /// first. Nil if appending is not safe.
  func append(_ tail: Data) throws -> Data?

  /// Waits until the last write would survive a crash.
  func makeDurable() throws

  /// Keeps a version as a conflict copy, durably, and returns its path.
  func keepConflict(_ content: Data) throws -> BytePath

  /// Clears away a temporary file of a process that died. Returns a conflict copy if it held an edit.
  func recover(leftover: BytePath) throws -> BytePath?

  func unlock()
}

/// A file's bytes at one moment.
package struct Reading {
  package var content: Data
  /// `.present` too if the file changed while it was read. Ask `WholeFileJudge` what follows.
  package var writer: WriterPresence
  /// Differs after any write, as far as timestamps can tell.
  package var stamp: FileStamp
  /// How long ago it last changed.
  package var age: Duration

  package init(content: Data, writer: WriterPresence, stamp: FileStamp, age: Duration) {
    self.age = age
    self.content = content
    self.writer = writer
    self.stamp = stamp
  }
}

package enum Replacement {
  /// Another program was first. Read again.
  case lostRace
  case done(identity: Fingerprint, displaced: (any DisplacedFile)?)
}

/// A program that had found a file just before its name was taken away, and has yet to open it. No
/// lease shows it, so it can only be given time.
package enum LateWriter {
  /// What it is always given.
  package static let shortGrace: Duration = .milliseconds(20)
  /// What it is given when there is no hurry.
  package static let longGrace: Duration = .seconds(1)
}

/// The file that a save took out of the document's place. Other programs may still write to it.
package protocol DisplacedFile: AnyObject {
  /// Throws `Refusal` if it is not something that could be merged.
  func read() throws -> Reading

  /// Removes its name. Returns whether it can still be read afterwards.
  func unlink() throws -> Bool

  /// Turns it into a conflict copy, and returns that path.
  func keepAsConflict(in locked: any LockedFile) throws -> BytePath
}

/// An edit that was set aside, with the content that it started from.
package protocol UnsavedEdit: AnyObject {
  var content: Data { get }
  var base: Data? { get }
  func remove() throws
  /// Lets the next open claim it, without waiting for this object to be freed.
  func release()
}
