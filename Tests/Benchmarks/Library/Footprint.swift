import Docwatch
import Foundation

/// What 10,000 more open documents add to the process. Their content is a few bytes, so that all of
/// it counts as overhead.
func measureFootprint(in container: DocumentContainer) async throws {
  func openAll(_ numbers: Range<Int>) async throws -> [DocumentHandle<String>] {
    let documents = try numbers.map { try container.open("note-\($0).md", default: "") }
    try await Task.sleep(for: .seconds(1))
    return documents
  }
  func usage() throws -> [String: Double] {
    let descriptors = try FileManager.default.contentsOfDirectory(atPath: "/proc/self/fd")
    return [
      "bytes": try counter("RssAnon", in: "status") * 1024,
      "threads": try counter("Threads", in: "status"), "descriptors": Double(descriptors.count),
    ]
  }
  for number in 0..<10_100 {
    replace("\(container.directory)/note-\(number).md", with: "\(number)\n", durably: false)
  }
  // The first few start what all documents share.
  let first = try await openAll(0..<100)
  let before = try usage()
  let rest = try await openAll(100..<10_100)
  for (name, value) in try usage() { report(name, value: value - before[name, default: 0]) }
  withExtendedLifetime((first, rest)) {}
}
