/// Reads a value from the environment, in a view, in another wrapper, or in any type.
///
/// The scope of the read comes first, then the host's environment, then the scope in which the
/// wrapper was created, then ``InjectedValues/global``.
@propertyWrapper
public struct Injected<Value>: UpdatingProperty, Sendable {
  private let keyPath: any KeyPath<InjectedValues, Value> & Sendable
  private var scope: InjectedValues = .current

  /// Names the value.
  public init(_ keyPath: any KeyPath<InjectedValues, Value> & Sendable) {
    self.keyPath = keyPath
  }

  /// The value.
  public var wrappedValue: Value { scope.overlaid(with: .current)[keyPath: keyPath] }
}

extension Injected: HostedProperty {
  mutating func attach(state: inout Any?, environment: InjectedValues, executor: HostExecutor) {
    scope = scope.overlaid(with: environment)
  }
}

/// Reads the object that the environment holds for a type.
///
/// A ``ViewHost`` throws ``MissingObjectError`` rather than evaluate a view whose object was not
/// supplied. Elsewhere, use `try $object.get()` where that can happen.
@propertyWrapper
public struct InjectedObject<Object: AnyObject & Sendable>: UpdatingProperty, Sendable {
  private var scope: InjectedValues = .current

  /// Creates the wrapper.
  public init() {}

  /// The object. If none was supplied, this stops the program with a message that says so.
  public var wrappedValue: Object {
    do {
      return try get()
    } catch {
      preconditionFailure(error.description)
    }
  }

  /// The wrapper itself.
  public var projectedValue: InjectedObject<Object> { self }

  /// The object, or an error if none was supplied.
  public func get() throws(MissingObjectError) -> Object {
    guard let object = scope.overlaid(with: .current)[object: Object.self] else {
      throw MissingObjectError(typeName: "\(Object.self)")
    }
    return object
  }
}

extension InjectedObject: HostedProperty {
  mutating func attach(state: inout Any?, environment: InjectedValues, executor: HostExecutor)
    throws
  {
    scope = scope.overlaid(with: environment)
    _ = try get()
  }
}

/// An ``InjectedObject`` found no object of its type.
public struct MissingObjectError: Error, Equatable, CustomStringConvertible {
  /// The type that was asked for.
  public let typeName: String

  /// What is missing, and how to supply it.
  public var description: String {
    "No \(typeName) was supplied. Set `environment[object: \(typeName).self]` for the host, "
      + "in InjectedValues.with, or in InjectedValues.global."
  }
}
