/// Numbers distinct items from zero, in the order in which they first appear.
package struct SymbolTable {
  private struct Slot {
    var hash: UInt32 = 0
    var symbol: Int32 = -1
  }

  private var slots: [Slot] = Array(repeating: Slot(), count: 64)
  private var firstItems: [Int] = []
  /// Keeps crafted input from crowding one part of the table. The numbering does not depend on it.
  private let salt: UInt64 = UInt64(truncatingIfNeeded: 0.hashValue)

  package init() {}

  /// The symbol of `item`, and the first item that had it. `equals` compares with an earlier item.
  package mutating func entry(
    for item: Int, hash fullHash: UInt64, equals: (Int) -> Bool
  ) -> (symbol: Int32, firstItem: Int) {
    if firstItems.count * 2 >= slots.count { grow() }
    let hash = UInt32(truncatingIfNeeded: mix(salt, fullHash))
    var index = Int(hash) & (slots.count - 1)
    while slots[index].symbol >= 0 {
      let slot = slots[index]
      if slot.hash == hash, equals(firstItems[Int(slot.symbol)]) {
        return (slot.symbol, firstItems[Int(slot.symbol)])
      }
      index = (index + 1) & (slots.count - 1)
    }
    let symbol = Int32(truncatingIfNeeded: firstItems.count)
    slots[index] = Slot(hash: hash, symbol: symbol)
    firstItems.append(item)
    return (symbol, item)
  }

  private mutating func grow() {
    var larger = Array(repeating: Slot(), count: slots.count * 4)
    for slot in slots where slot.symbol >= 0 {
      var index = Int(slot.hash) & (larger.count - 1)
      while larger[index].symbol >= 0 { index = (index + 1) & (larger.count - 1) }
      larger[index] = slot
    }
    slots = larger
  }
}
