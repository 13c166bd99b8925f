import FoundationEssentials

/// One JSON object on a line, with its keys in the order given.
package struct JSONLine {
  private var members: [String] = []

  package init() {}

  package init(_ fill: (inout JSONLine) -> Void) {
    fill(&self)
  }

  package var text: String { object + "\n" }
  private var object: String { "{\(members.joined(separator: ","))}" }

  package mutating func add(_ key: String, _ flag: Bool) {
    members.append("\"\(key)\":\(flag)")
  }

  package mutating func add(_ key: String, _ inner: JSONLine?) {
    if let inner { members.append("\"\(key)\":\(inner.object)") }
  }

  package mutating func add(_ key: String, _ list: [JSONLine]) {
    members.append("\"\(key)\":[\(list.map(\.object).joined(separator: ","))]")
  }

  /// Adds bytes that are JSON already.
  package mutating func add(_ key: String, json: [UInt8]) {
    members.append("\"\(key)\":\(String(decoding: json, as: UTF8.self))")
  }

  package mutating func add(_ key: String, _ number: Int?) {
    if let number { members.append("\"\(key)\":\(number)") }
  }

  package mutating func add(_ key: String, _ text: String?) {
    guard let text else { return }
    var member = "\"\(key)\":\""
    for scalar in text.unicodeScalars {
      switch scalar.value {
      case 0x22, 0x5C: member += "\\\(scalar)"
      // More than JSON asks for, since the line may be shown on a terminal.
      case 0..<0x20, 0x7F...0x9F, 0x2028...0x202E, 0x2066...0x2069:
        member += "\\u" + String(scalar.value, radix: 16).padded(toRight: 4, with: "0")
      default: member.unicodeScalars.append(scalar)
      }
    }
    members.append(member + "\"")
  }

  /// Adds `key`, and `key_base64` if the bytes are not UTF-8.
  package mutating func add(_ key: String, bytes: [UInt8]?) {
    guard let bytes else { return }
    add(key, String(decoding: bytes, as: UTF8.self))
    if String(validating: bytes, as: UTF8.self) == nil {
      add("\(key)_base64", Data(bytes).base64EncodedString())
    }
  }
}
