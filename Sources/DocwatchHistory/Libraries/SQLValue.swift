import CSQLite
import DocwatchSystem
import FoundationEssentials

/// What can take the place of a `?` in a statement.
protocol SQLValue {
  func bind(to statement: OpaquePointer, at position: Int32) -> Int32
}

/// Has SQLite make its own copy.
private let transient: sqlite3_destructor_type = unsafeBitCast(-1, to: sqlite3_destructor_type.self)

extension Int: SQLValue {
  func bind(to statement: OpaquePointer, at position: Int32) -> Int32 {
    sqlite3_bind_int64(statement, position, Int64(self))
  }
}

extension Timestamp: SQLValue {
  func bind(to statement: OpaquePointer, at position: Int32) -> Int32 {
    nanoseconds.bind(to: statement, at: position)
  }
}

extension String: SQLValue {
  func bind(to statement: OpaquePointer, at position: Int32) -> Int32 {
    sqlite3_bind_text(statement, position, self, Int32(utf8.count), transient)
  }
}

extension Data: SQLValue {
  func bind(to statement: OpaquePointer, at position: Int32) -> Int32 {
    if isEmpty { return sqlite3_bind_zeroblob(statement, position, 0) }
    return withUnsafeBytes {
      sqlite3_bind_blob64(statement, position, $0.baseAddress, UInt64($0.count), transient)
    }
  }
}

extension BytePath: SQLValue {
  func bind(to statement: OpaquePointer, at position: Int32) -> Int32 {
    Data(bytes).bind(to: statement, at: position)
  }
}
