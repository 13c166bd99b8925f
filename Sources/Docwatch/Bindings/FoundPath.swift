/// The way from a value to an array that `ArraySearch` has found in it.
///
/// The steps are never joined into one key path. One that reflection has made lacks the size that the runtime reads
/// from a joined one, so that using it allocates whatever amount happens to be in that memory.
struct FoundPath: Equatable {
  private var steps: [AnyKeyPath] = []

  func appending(_ step: AnyKeyPath) -> FoundPath { FoundPath(steps: steps + [step]) }

  func read(in whole: Any) -> Any? {
    steps.reduce(Optional(whole)) { value, step in
      value.flatMap { (step as? any Step)?.part(of: $0) }
    }
  }

  /// Nil if the path goes through a constant.
  func writing(_ value: Any, in whole: Any) -> Any? {
    guard let first = steps.first else { return value }
    guard let step = first as? any Step, let part = step.part(of: whole),
      let written = FoundPath(steps: Array(steps.dropFirst())).writing(value, in: part)
    else { return nil }
    return step.replacingPart(of: whole, with: written)
  }
}

/// A key path whose types are not known.
private protocol Step {
  func part(of whole: Any) -> Any?
  func replacingPart(of whole: Any, with part: Any) -> Any?
}

extension KeyPath: Step {
  fileprivate func part(of whole: Any) -> Any? {
    (whole as? Root).map { $0[keyPath: self] as Any }
  }

  fileprivate func replacingPart(of whole: Any, with part: Any) -> Any? {
    guard let path = self as? WritableKeyPath<Root, Value>, var whole = whole as? Root,
      let part = part as? Value
    else { return nil }
    whole[keyPath: path] = part
    return .some(whole)
  }
}
