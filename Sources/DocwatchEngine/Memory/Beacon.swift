import Observation

/// A document's presence in Observation. It is not generic, because key paths of a generic class
/// cost thirty times as much.
final class Beacon: Observable, Sendable {
  private let registrar: ObservationRegistrar = ObservationRegistrar()
  private var value: Void { () }
  private var status: Void { () }

  func noteValueRead() {
    registrar.access(self, keyPath: \.value)
  }

  func noteStatusRead() {
    registrar.access(self, keyPath: \.status)
  }

  /// Called after the change, so that an observer which wakes on another thread reads the new state.
  func announce(value: Bool, status: Bool) {
    if value { registrar.withMutation(of: self, keyPath: \.value) {} }
    if status { registrar.withMutation(of: self, keyPath: \.status) {} }
  }
}
