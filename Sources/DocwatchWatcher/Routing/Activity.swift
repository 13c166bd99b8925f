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
  /// Whether bytes were written, which timestamps may be too coarse to show.
  private(set) var wrote: Bool = false
  /// Whether the events are incomplete, so that only the file's stamp can tell.
  private(set) var isBlind: Bool = false

  static let blind: Activity = Activity(isBlind: true)

  mutating func note(_ kinds: EventKinds) {
    if kinds.includesAny(of: [.created, .written]) { writer = .working }
    if kinds.contains(.written) { wrote = true }
    if kinds.contains(.writerClosed) { writer = .closed }
    if kinds.includesAny(of: [.movedIn, .removed]) { writer = .replaced }
    if kinds.contains(.anything) { isBlind = true }
  }

  mutating func add(_ later: Activity) {
    writer = later.writer ?? writer
    wrote = wrote || later.wrote
    isBlind = isBlind || later.isBlind
  }
}
