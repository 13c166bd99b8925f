import Docwatch
import TestSupport

struct Settings: Codable, Equatable, Sendable {
  var name: String = "none"
  var size: Int = 13
}

extension DocumentHandle {
  /// Records what observers are told after the first state.
  func record() -> (changes: Recorder<DocumentChange<Value>>, token: ObservationToken) {
    let changes = Recorder<DocumentChange<Value>>()
    return (changes, observe { if $0.origin != .initial { changes.add($0) } })
  }
}
