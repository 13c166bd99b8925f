/// Other processes, as `/proc` shows them.
package enum Processes {
  /// The letter of proc(5), such as `T` for stopped and `Z` for ended; nil if there is no process.
  package static func state(of process: Int32) -> Unicode.Scalar? {
    guard let status = try? BytePath("/proc/\(process)/stat").contents(limit: 4096),
      let nameEnd = status.lastIndex(of: UInt8(ascii: ")"))
    else { return nil }
    return status[nameEnd...].dropFirst(2).first.map(Unicode.Scalar.init)
  }
}
