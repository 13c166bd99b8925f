/// How far some long work has got.
package struct WorkProgress {
  package typealias Handler = (WorkProgress) -> Void

  /// Such as "Recording files".
  package let activity: String
  /// Nil for work that cannot be counted.
  package let count: (done: Int, total: Int)?

  package init(_ activity: String, count: (done: Int, total: Int)? = nil) {
    self.activity = activity
    self.count = count
  }
}
