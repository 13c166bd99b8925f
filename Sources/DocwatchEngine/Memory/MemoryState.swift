import DocwatchHistory
import DocwatchSystem

/// What a document's memory knows besides its values.
struct MemoryState {
  /// What the status and its details follow from, besides edits.
  struct Condition: Equatable {
    var hasFile: Bool = false
    @RareError var readFailure: DocwatchError?
    @RareError var saveFailure: DocwatchError?
    var conflicts: [ConflictCopy] = []
    var warnings: [DocwatchError] = []
    var overwritten: [DocumentVersion] = []
  }

  /// What is known of whether `==` tells all that is saved of a value.
  enum Equality {
    case untried, hasHeld, hasFailed
  }

  /// Counts edits. The document is dirty while the two differ.
  var revision: Int = 0
  var savedRevision: Int = 0
  var isLoaded: Bool = false
  /// Whether the default has ever taken the place of a deleted file's value.
  var hasShownDeletion: Bool = false
  var hasQueuedEdits: Bool = false
  var hasListeners: Bool = false
  var equality: Equality = .untried
  /// How many of the last revisions are lookalikes, which may be no edits.
  var lookalikeCount: UInt32 = 0
  /// Counts the changes that the app has not made, and wraps around.
  private(set) var outsideChangeCount: UInt32 = 0
  var condition: Condition = Condition()
  /// Set once edits can no longer be saved.
  @RareError var closedError: DocwatchError?
  /// Whether there are observers.
  var isObserved: Bool = false
  private(set) var wasLastOutsideChangeAMerge: Bool = false
  /// Made by the first read of the status.
  var statusSignal: ObservationSignal?
  /// See `Memory.follow`.
  var followers: [(owner: ObjectIdentifier, call: @Sendable () -> Void)] = []
  var unannounced: (value: Bool, status: Bool) = (false, false)
  /// Counts the changes of the value, and wraps around. `revision` also moves when the value does not.
  private(set) var valueChangeCount: UInt32 = 0

  var isClosed: Bool { _closedError != .none }
  /// An undo stack has to hear of each edit as it is made. Without a file, what looks like an edit would create one.
  var takesLookalikes: Bool {
    equality == .hasHeld && !hasListeners && condition.hasFile && !isClosed
  }
  var isSavedAmongLookalikes: Bool { isDirty && revision - Int(lookalikeCount) < savedRevision }
  var isDirty: Bool { revision != savedRevision }
  var hasUnsavedEdits: Bool { isDirty || hasQueuedEdits }
  /// As `hasUnsavedEdits`, without lookalikes.
  private var showsEdits: Bool { revision - Int(lookalikeCount) > savedRevision || hasQueuedEdits }
  var isDeleted: Bool { hasShownDeletion && !condition.hasFile && !isDirty }

  var error: DocwatchError? {
    condition.readFailure ?? condition.saveFailure ?? (hasUnsavedEdits ? closedError : nil)
  }

  var status: DocumentStatus {
    if condition.readFailure != nil { return .unreadable }
    if error != nil { return .saveFailed }
    if !condition.conflicts.isEmpty { return .conflicted }
    return showsEdits ? .dirty : condition.hasFile ? .saved : .missing
  }

  mutating func noteOutsideChange(isMerge: Bool) {
    outsideChangeCount &+= 1
    wasLastOutsideChangeAMerge = isMerge
  }

  mutating func noteNewValue() {
    unannounced.value = true
    valueChangeCount &+= 1
  }

  mutating func noteLookalike() {
    revision += 1
    lookalikeCount += 1
    valueChangeCount &+= 1
  }

  /// The lookalikes have changed nothing.
  mutating func dropLookalikes() {
    if revision - Int(lookalikeCount) == savedRevision { savedRevision = revision }
    lookalikeCount = 0
  }

  mutating func noteEdit() {
    // Only the first unsaved edit can change the status.
    let before = showsEdits ? nil : status
    revision += 1
    lookalikeCount = 0
    noteNewValue()
    if let before, status != before { unannounced.status = true }
  }
}

/// An optional error that takes up one word while it is nil, which it nearly always is.
@propertyWrapper
enum RareError: Equatable {
  case none
  indirect case some(DocwatchError)

  init(wrappedValue: DocwatchError?) {
    self = wrappedValue.map(RareError.some) ?? .none
  }

  var wrappedValue: DocwatchError? {
    get { if case .some(let error) = self { error } else { nil } }
    set { self = RareError(wrappedValue: newValue) }
  }
}
