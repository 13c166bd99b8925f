import CLinux
import DocwatchSystem

/// Kinds of event, with inotify's own bits.
struct EventKinds: OptionSet, Hashable {
  let rawValue: UInt32

  static let created: EventKinds = EventKinds(IN_CREATE)
  static let movedIn: EventKinds = EventKinds(IN_MOVED_TO)
  static let removed: EventKinds = EventKinds(IN_DELETE | IN_MOVED_FROM)
  static let written: EventKinds = EventKinds(IN_MODIFY)
  static let writerClosed: EventKinds = EventKinds(IN_CLOSE_WRITE)
  static let attributes: EventKinds = EventKinds(IN_ATTRIB)
  static let opened: EventKinds = EventKinds(IN_OPEN)
  static let readerClosed: EventKinds = EventKinds(IN_CLOSE_NOWRITE)
  /// The watched inode itself was renamed.
  static let moved: EventKinds = EventKinds(IN_MOVE_SELF)
  /// The watch has ended, because its inode was deleted or unmounted. Always delivered.
  static let ended: EventKinds = EventKinds(IN_IGNORED)
  /// Anything may have happened: the queue overflowed, or it is time to poll. Always delivered.
  static let anything: EventKinds = EventKinds(IN_Q_OVERFLOW)

  /// Changes to what the names in a folder stand for.
  static let naming: EventKinds = [.created, .movedIn, .removed]
  static let content: EventKinds = [.written, .writerClosed, .attributes]

  func includesAny(of other: EventKinds) -> Bool { !isDisjoint(with: other) }
}

extension EventKinds {
  fileprivate init(_ bits: Int32) {
    self.init(rawValue: UInt32(bits))
  }
}

/// A hint that something happened. Only the disk tells what is true now.
struct WatchEvent {
  /// The watch concerned; nil for all of them.
  var watch: Int?
  var kinds: EventKinds
  /// The entry of a watched folder; nil for the watched inode itself.
  var name: BytePath?
  /// The same for both halves of a rename, and 0 for other events.
  var cookie: UInt32 = 0
}

/// A back end: where hints come from. Used on the event loop only.
protocol EventSource: AnyObject {
  /// Starts to watch a pinned inode, or adds to what is watched of it. Returns the watch's number.
  func watch(_ target: Descriptor, for kinds: EventKinds) throws(SystemError) -> Int
  func unwatch(_ watch: Int)

  /// Hands over the events that have arrived. With `catchingUp`, they cover every change so far.
  func drain(catchingUp: Bool, _ handle: (WatchEvent) -> Void)
}
