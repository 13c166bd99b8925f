import Docwatch
import Foundation

/// The obvious wrapper: an atomic write on every set, and a timer that checks the file's time.
/// `lock` makes it `Sendable`.
@propertyWrapper private final class WrittenAtOnce: @unchecked Sendable {
  private let path: String
  private let lock: NSLock = NSLock()
  private let timer: any DispatchSourceTimer = DispatchSource.makeTimerSource()
  private var text: String = ""
  private var modified: Int = 0

  init(_ path: String) {
    self.path = path
    reloadIfChanged()
    timer.setEventHandler { [weak self] in self?.reloadIfChanged() }
    timer.schedule(deadline: .now() + 1, repeating: 1)
    timer.resume()
  }

  var wrappedValue: String {
    get { lock.withLock { text } }
    set {
      lock.withLock {
        text = newValue
        replace(path, with: newValue, durably: false)
        modified = modificationTime
      }
    }
  }

  private var modificationTime: Int {
    var status = stat()
    stat(path, &status)
    return status.st_mtim.tv_sec * 1_000_000_000 + status.st_mtim.tv_nsec
  }

  private func reloadIfChanged() {
    lock.withLock {
      guard modificationTime != modified else { return }
      modified = modificationTime
      text = (try? String(contentsOfFile: path, encoding: .utf8)) ?? text
    }
  }
}

/// Types 10,000 characters into 100 KB. The bytes include the last save, and history.
func measureKeystrokes(in container: DocumentContainer) async throws {
  for name in ["ours.md", "baseline.md"] {
    replace("\(container.directory)/\(name)", with: prose(size: 100_000), durably: true)
  }
  @Document("ours.md", in: container) var ours
  @WrittenAtOnce("\(container.directory)/baseline.md") var baseline
  await $ours.barrier()

  let start = try counter("wchar", in: "io")
  report("caller's time", "docwatch", value: seconds { for _ in 0..<10_000 { ours += "x" } })
  try await container.close()
  let middle = try counter("wchar", in: "io")
  report("caller's time", "baseline", value: seconds { for _ in 0..<10_000 { baseline += "x" } })
  report("bytes written", "docwatch", value: middle - start)
  report("bytes written", "baseline", value: try counter("wchar", in: "io") - middle)
}
