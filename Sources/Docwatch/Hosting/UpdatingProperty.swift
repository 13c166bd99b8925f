/// A stored property of a ``HostedView`` that the host prepares before each evaluation of the body.
///
/// A struct that conforms can hold other updating properties, such as ``Retained``, ``Injected`` and
/// ``Document``. The host prepares those first.
public protocol UpdatingProperty {
  /// Called before each evaluation of the body. The default does nothing.
  mutating func update()
}

extension UpdatingProperty {
  /// Does nothing.
  public mutating func update() {}
}

/// A struct that describes something, which a ``ViewHost`` keeps up to date.
public protocol HostedView {
  /// The description: any type that the app or its toolkit can draw.
  associatedtype Body
  /// The description for the present state.
  var body: Body { get }
}

/// One of Docwatch's own updating properties, which takes something from its host.
protocol HostedProperty {
  /// `state` is this property's own, and outlives the view struct.
  mutating func attach(state: inout Any?, environment: InjectedValues, executor: HostExecutor)
    throws
}

/// State with work that must not outlive its host.
protocol HostBound {
  func hostDidEnd()
}
