import Glibc

/// Whether two values are the same bits, and so share whatever storage they have. That takes the
/// same time for any content. Equal values that were built apart are not copies.
package func areCopies<Value>(_ left: Value, _ right: Value) -> Bool {
  withUnsafePointer(to: left) { left in
    withUnsafePointer(to: right) { memcmp(left, $0, MemoryLayout<Value>.size) == 0 }
  }
}
