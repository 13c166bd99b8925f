/// What a run of events says about a file's writer.
struct Activity {
  enum Writer {
    /// It created or wrote the file, and has not closed it.
    case working
    case closed
    /// A file was renamed into place, or the name was removed.
    case replaced
  }

  private(set) var writer: Writer?
  /// Whether the last word of the name is that it has gone.
  private(set) var endsWithRemoval: Bool = false
  /// Whether a writer has closed it, even if another has begun since.
  private(set) var wasClosed: Bool = false
  /// Whether bytes were written, which timestamps may be too coarse to show.
  private(set) var wrote: Bool = false
  /// Whether events may be missing, as in a poll or after an overflow. Only the file's stamp can
  /// then tell whether it has changed.
  private(set) var isBlind: Bool = false
  /// Whether the file moved or vanished along with a folder above it, without being touched itself.
  private(set) var isCarried: Bool = false

  static let blind: Activity = Activity(isBlind: true)
  static let carried: Activity = Activity(isBlind: true, isCarried: true)
  static let write: Activity = Activity(wrote: true)

  mutating func note(_ kinds: EventKinds) {
    if kinds.includesAny(of: [.created, .written]) { writer = .working }
    if kinds.contains(.written) { wrote = true }
    if kinds.contains(.writerClosed) {
      writer = .closed
      wasClosed = true
    }
    if kinds.includesAny(of: [.movedIn, .removed]) { writer = .replaced }
    if kinds.includesAny(of: .naming) { endsWithRemoval = kinds.contains(.removed) }
    if kinds.contains(.anything) { isBlind = true }
    if kinds.includesAny(of: [.moved, .ended]) { isCarried = true }
  }

  /// Corrects `writer` by the file's size. A new name normally means a writer who will close it.
  /// But if it has content though nothing was written, it is a link or a folder: no close will come.
  /// And a new file can be seen before its event is sent: an empty one where the events say there is
  /// none has just been created.
  func considering(isEmpty: Bool) -> Activity {
    var activity = self
    if writer == .working, !wrote, !isEmpty { activity.writer = .replaced }
    if endsWithRemoval, writer == .replaced, isEmpty { activity.writer = .working }
    return activity
  }

  mutating func add(_ later: Activity) {
    writer = later.writer ?? writer
    if later.writer != nil { endsWithRemoval = later.endsWithRemoval }
    wasClosed = wasClosed || later.wasClosed
    wrote = wrote || later.wrote
    isBlind = isBlind || later.isBlind
    isCarried = isCarried || later.isCarried
  }
}
