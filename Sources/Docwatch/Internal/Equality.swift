/// Compares values whose type may or may not be `Equatable`. Nil if it is not.
func areEqual(_ first: some Any, _ second: some Any) -> Bool? {
  func compare<Item: Equatable>(_ first: Item) -> Bool { first == second as? Item }
  return (first as? any Equatable).map { compare($0) }
}
