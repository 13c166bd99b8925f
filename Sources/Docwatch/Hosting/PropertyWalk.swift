@_spi(Reflection) import Swift

/// Finds the updating properties of a struct, and changes them where they are.
///
/// `Mirror` gives only copies, in which a `mutating func update()` would have no effect. So this
/// takes the fields' offsets from the standard library's reflection, on which `Mirror` is built.
enum PropertyWalk {
  /// Visits nested properties before the one that holds them, always in the same order.
  static func visit<Value>(
    _ value: inout Value, _ body: (inout any UpdatingProperty) throws -> Void
  ) rethrows {
    // A class's fields are not part of the value, and a class is not re-created anyway.
    if Value.self is AnyClass { return }
    var fields: [(offset: Int, type: any UpdatingProperty.Type)] = []
    _forEachField(of: Value.self) { _, offset, type, _ in
      if let type = type as? any UpdatingProperty.Type { fields.append((offset, type)) }
      return true
    }
    try withUnsafeMutablePointer(to: &value) { start in
      for (offset, type) in fields {
        try visit(type, at: UnsafeMutableRawPointer(start) + offset, body)
      }
    }
  }

  private static func visit<Property: UpdatingProperty>(
    _ type: Property.Type, at address: UnsafeMutableRawPointer,
    _ body: (inout any UpdatingProperty) throws -> Void
  ) rethrows {
    let field = address.assumingMemoryBound(to: Property.self)
    try visit(&field.pointee, body)
    var property: any UpdatingProperty = field.pointee
    try body(&property)
    if let changed = property as? Property { field.pointee = changed }
  }
}
