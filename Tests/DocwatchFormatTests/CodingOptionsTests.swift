import DocwatchFormats
import Foundation
import Testing

struct CodingOptionsTests {
  private struct Server: Codable, Equatable {
    enum Output: Codable, Equatable {
      case standardError
      case remoteURL(maxRetries: Int)
    }

    var maxConnections: Int = 1
    var baseURLPath: String = ""
    var userID: Int = 0
    var sha256Sum: String = ""
    var extraHeaders: [String: String] = [:]
    var logOutput: Output = .standardError
    var readTimeout: Int?
  }

  private struct Stamped: Codable, Equatable {
    var at: Date = Date(timeIntervalSince1970: 1_767_607_200.5)
  }

  private static let server: Server = Server(
    maxConnections: 2, baseURLPath: "/", userID: 3, sha256Sum: "f",
    extraHeaders: ["userAgent": "x"],
    logOutput: .remoteURL(maxRetries: 4))

  @Test func snakeCaseIsSpelledAsJSONEncoderSpellsIt() throws {
    let encoder = JSONEncoder()
    encoder.keyEncodingStrategy = .convertToSnakeCase
    let theirs = String(decoding: try encoder.encode(Self.server), as: UTF8.self)
    let format = keyedFormat(
      "json", CodingOptions(keys: .snakeCase, unknownKeys: .refuse), default: Server())
    #expect(try format.read(theirs) == Self.server)
    #expect(try json(format.text(of: Self.server)) == json(theirs))
  }

  @Test(arguments: [
    (CodingOptions.Keys.kebabCase, "max-connections"), (.upperSnakeCase, "MAX_CONNECTIONS"),
  ])
  func otherSpellingsAreWrittenReadAndNamedInErrors(keys: CodingOptions.Keys, key: String) throws {
    let format = keyedFormat("toml", CodingOptions(keys: keys), default: Server())
    let text = try format.text(of: Self.server)
    #expect(text.hasPrefix("\(key) = 2\n") && text.contains("userAgent = "))
    #expect(try format.read(text) == Self.server)
    #expect(format.complaint(about: "\(key) = []").hasSuffix("(key path \(key))."))
  }

  @Test(arguments: ["json", "toml", "yaml", "env"])
  func datesAreReadAsJSONEncoderWritesThem(name: String) throws {
    let forms: [(CodingOptions.Dates, JSONEncoder.DateEncodingStrategy)] = [
      (.secondsSince1970, .secondsSince1970), (.millisecondsSince1970, .millisecondsSince1970),
      (.deferredToDate, .deferredToDate),
    ]
    for (dates, strategy) in forms {
      let encoder = JSONEncoder()
      encoder.dateEncodingStrategy = strategy
      let number = String(decoding: try encoder.encode(Stamped().at), as: UTF8.self)
      let format = keyedFormat(
        name, CodingOptions(dates: dates), default: Stamped(at: .distantPast))
      let text = try format.text(of: Stamped())
      #expect(text.contains(number + "\n"))
      #expect(try format.read(text) == Stamped())
    }
  }

  @Test func timesWithoutAZoneAreThoseOfTheGivenOne() throws {
    let zone = try #require(TimeZone(identifier: "Europe/Berlin"))
    let format = keyedFormat("toml", CodingOptions(dates: .localTime(in: zone)), default: Stamped())
    let utc = keyedFormat("toml", default: Stamped())
    #expect(try format.text(of: Stamped()) == "at = 2026-01-05T11:00:00.500\n")
    #expect(try format.read("at = 2026-07-01 12:00:00") == utc.read("at = 2026-07-01T10:00:00Z"))
    #expect(utc.complaint(about: "at = 2026-07-01 12:00:00").hasPrefix("Expected an ISO 8601"))
    // The clocks show 02:30 twice on this day.
    for time in ["00:30", "01:30"] {
      let value = try utc.read("at = 2026-10-25T\(time):00Z")
      #expect(try format.decode(format.encode(value)) == value)
    }
  }

  @Test func aFormOfDatesCanBeTheAppsOwn() throws {
    let dates = CodingOptions.Dates.custom(
      write: { "@\($0.timeIntervalSince1970)" },
      read: { Double($0.dropFirst()).map(Date.init(timeIntervalSince1970:)) })
    let format = keyedFormat(
      "yaml", CodingOptions(dates: dates), default: Stamped(at: .distantPast))
    #expect(try format.text(of: Stamped()) == "at: \"@1767607200.5\"\n")
    #expect(try format.read("at: '@1767607200.5'") == Stamped())
  }

  @Test func unknownKeysAreKeptWarnedOfOrRefused() throws {
    let text = "max_connections = 5\nreadTimeuot = 1\nzzz = 1\n[extraHeaders]\nany = 'x'\n"
    func format(_ policy: CodingOptions.UnknownKeys) -> KeyedFormat<Server> {
      keyedFormat("toml", CodingOptions(unknownKeys: policy), default: Server())
    }
    let expected = [
      "There is an unknown key at line 1, column 1 (key path max_connections). Did you mean 'maxConnections'?",
      "There is an unknown key at line 2, column 1 (key path readTimeuot). Did you mean 'readTimeout'?",
      "There is an unknown key at line 3, column 1 (key path zzz).",
    ]
    #expect(format(.keep).warnings(for: Data(text.utf8)).isEmpty)
    #expect(format(.warn).warnings(for: Data(text.utf8)).map(\.description) == expected)
    #expect(try format(.warn).read(text) == Server(extraHeaders: ["any": "x"]))
    #expect(format(.refuse).complaint(about: text) == expected[0])
  }

  @Test func anElementIsFollowedByTheIdentityKey() {
    struct Row: Codable, Equatable {
      var rowUUID: Int
      var text: String
      var count: Int = 0
    }
    let base = [Row(rowUUID: 1, text: "a"), Row(rowUUID: 2, text: "b")]
    let mine = [Row(rowUUID: 2, text: "a"), Row(rowUUID: 1, text: "b")]
    let theirs = [Row(rowUUID: 1, text: "a", count: 9), Row(rowUUID: 2, text: "b")]
    let options = CodingOptions(keys: .snakeCase, identityKey: "rowUUID")
    let merged = keyedFormat("json", options, default: [Row]()).merge(
      base: base, mine: mine, theirs: theirs)
    #expect(merged.value == [mine[0], Row(rowUUID: 1, text: "b", count: 9)] && !merged.hasConflict)
  }

  @Test func missingKeysCanBeLeftMissing() throws {
    struct Versioned: Codable, Equatable {
      var version: Int = 2
      var milliseconds: Int = 0

      init() {}

      init(from decoder: any Decoder) throws {
        let keys = try decoder.container(keyedBy: CodingKeys.self)
        let isOld = try keys.decodeIfPresent(Int.self, forKey: .version) ?? 1 == 1
        milliseconds = try keys.decode(Int.self, forKey: .milliseconds) * (isOld ? 1000 : 1)
      }
    }
    let format = keyedFormat(
      "toml", CodingOptions(missingKeys: .leaveMissing), default: Versioned())
    let text = "milliseconds = 3 # why\n"
    #expect(try keyedFormat("toml", default: Versioned()).read(text).milliseconds == 3)
    #expect(try format.read(text).milliseconds == 3000)
    #expect(
      try format.saving(text) { $0.milliseconds = 5 } == "version = 2\nmilliseconds = 5 # why\n")
  }
}
