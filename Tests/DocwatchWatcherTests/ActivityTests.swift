import Testing

@testable import DocwatchWatcher

struct ActivityTests {
  @Test func anEmptyFileThatIsAheadOfItsEventHasAWriter() {
    var activity = Activity()
    activity.note(.removed)
    #expect(activity.considering(isEmpty: true).writer == .working)
    #expect(activity.considering(isEmpty: false).writer == .replaced)
    activity.note(.movedIn)
    #expect(activity.considering(isEmpty: true).writer == .replaced)
  }
}
