import Docwatch
import Foundation

/// Saves 1,000 edited documents of 4 KiB: by one flush, and by `save()` in turn.
func measureFlush(in container: DocumentContainer) async throws {
  let names = (0..<1000).map { "note-\($0).md" }
  let body = prose(size: 4080)
  for name in names {
    replace("\(container.directory)/\(name)", with: "\(name)\n\(body)", durably: true)
  }
  let documents = try names.map { try container.open($0, default: "") }

  func measure(_ name: String, _ work: () async throws -> Void) async throws {
    // The displaced files and the history of the work before take a second to be done with.
    try await Task.sleep(for: .milliseconds(1500))
    report(name, value: try await secondsAwaiting(work))
  }
  for round in 0..<3 {
    try await measure("flush") {
      for document in documents { document.value += "\(round)\n" }
      try await container.flush()
    }
  }
  try await measure("save") {
    for document in documents {
      document.value += "again\n"
      try await document.save()
    }
  }
}
