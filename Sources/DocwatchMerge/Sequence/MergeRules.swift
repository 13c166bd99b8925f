/// What may be combined in a sequence of lines, words or array elements.
protocol MergeRules {
  /// Whether each item means something alone, so that two overlapping edits can be taken apart
  /// into the items on which they agree and the rest.
  var itemsStandAlone: Bool { get }

  /// The symbol that only stands between items, and so says nothing of which belong together.
  var separator: Int32? { get }

  /// Whether the item is only spacing, so that it does not matter which of several is meant.
  func isBlank(_ item: Int) -> Bool

  /// The items of the base that `change` may be about. It includes `change.old`.
  func claim(of change: Change) -> Range<Int>

  /// Lower for an item that others belong to. If it has changed places with those, they have moved.
  func depth(of item: Int) -> Int

  /// The `changes` that lead to `side`, with those joined that the diff has cut out of one edit.
  func rejoining(_ changes: [Change], of side: Range<Int>) -> [Change]

  /// The same change as insertions and the edit between them, where those can be told apart.
  func parts(of change: Change) -> [Change]

  /// The runs of items for two insertions at one place; nil if they cannot both stand.
  func join(_ first: Change, _ second: Change) -> [Range<Int>]?

  /// Whether one side's change may directly follow the other side's.
  func allows(_ second: Change, after first: Change) -> Bool
}

extension MergeRules {
  var itemsStandAlone: Bool { true }
  var separator: Int32? { nil }
  func claim(of change: Change) -> Range<Int> { change.old }
  func depth(of item: Int) -> Int { 0 }
  func rejoining(_ changes: [Change], of side: Range<Int>) -> [Change] { changes }
  func parts(of change: Change) -> [Change] { [change] }
  func allows(_ second: Change, after first: Change) -> Bool { true }

  func join(_ first: Change, _ second: Change) -> [Range<Int>]? {
    if allows(second, after: first) { return [first.new, second.new] }
    return allows(first, after: second) ? [second.new, first.new] : nil
  }
}
