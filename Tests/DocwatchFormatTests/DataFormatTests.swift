import DocwatchFormats
import Foundation
import Testing

struct DataFormatTests {
  @Test func binaryEditsOnBothSidesConflict() {
    let result = DataFormat().merge(base: Data([1, 2]), mine: Data([0, 2]), theirs: Data([1, 3]))
    #expect(result.hasConflict)
    #expect(result.value == Data([0, 2]))
  }
}
