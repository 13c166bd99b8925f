/// What an operator can set, with the defaults.
struct Config: Codable, Equatable, Sendable {
  struct Limits: Codable, Equatable, Sendable {
    var maxNameLength: Int = 40
    var blockedNames: [String] = []
  }

  struct Invalid: Error, CustomStringConvertible {
    let description: String
  }

  /// On loopback. 0 takes any free port.
  var port: UInt16 = 8080
  var greeting: String = "Hello"
  var signature: String = "the greeter"
  var limits: Limits = Limits()

  /// Its errors are logged, so they name keys and not values.
  func validate() throws {
    guard limits.maxNameLength > 0 else {
      throw Invalid(description: "limits.max_name_length must be above 0")
    }
  }
}
