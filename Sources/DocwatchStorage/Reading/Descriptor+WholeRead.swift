import DocwatchSystem
import FoundationEssentials

extension Descriptor {
  /// Opens a regular file for reading, and never a device or FIFO, which opening can disturb.
  static func openFile(_ path: BytePath, in folder: Descriptor?) throws -> Descriptor {
    try FileStatus(of: path, in: folder, followLinks: true).require(.file)
    return try Descriptor(path, in: folder, to: .read)
  }

  /// Reads the file, and says whether it was whole: it had no writer, and stood still meanwhile.
  func readWhole(limit: Int, known: Data? = nil) throws -> (reading: Reading, status: FileStatus) {
    var attempts = 0
    while true {
      attempts += 1
      let before = try status()
      try before.require(.file)
      if before.size > limit { throw Refusal.tooLarge(limit: limit) }
      var writer = self.writer
      // A close is announced just before it takes effect.
      if writer == .present, attempts < 4 {
        Threads.sleep(for: .microseconds(50))
        continue
      }
      let content = try read(upTo: before.size)
      let after = try status()
      // Further lines take nothing from the whole lines before them, so a file that is appended
      // to without pause can still be read.
      let isGrowing =
        after.size > before.size && content.last == UInt8(ascii: "\n")
        && known.map(content.hasPrefix) == true
      if after.stamp != before.stamp, !isGrowing {
        if attempts < 4 { continue }
        writer = .present
      }
      let stamp = before.stamp
      return (Reading(content: content, writer: writer, stamp: stamp, age: stamp.age), before)
    }
  }
}

extension Data {
  /// As `starts(with:)`, at the speed of `memcmp`.
  package func hasPrefix(_ other: Data) -> Bool {
    count >= other.count && prefix(other.count) == other
  }
}
