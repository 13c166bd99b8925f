/// How a `Codable` value is written in its file. The options are the same for every keyed format.
public struct CodingOptions: Sendable {
  /// What becomes of a key in the file that the type does not know.
  public struct UnknownKeys: Equatable, Sendable {
    private let name: String

    /// It stays in the file, and nothing is said.
    public static let keep: UnknownKeys = UnknownKeys(name: "keep")
    /// It stays in the file, and a warning gives its line and the nearest known key.
    public static let warn: UnknownKeys = UnknownKeys(name: "warn")
    /// The file does not decode.
    public static let refuse: UnknownKeys = UnknownKeys(name: "refuse")
  }

  /// What the type sees of a field that the file lacks.
  public struct MissingKeys: Equatable, Sendable {
    private let name: String

    /// That field of the default value.
    public static let useDefaults: MissingKeys = MissingKeys(name: "useDefaults")
    /// Nothing, as with `JSONDecoder`: `decodeIfPresent` gives nil, and `decode` throws.
    public static let leaveMissing: MissingKeys = MissingKeys(name: "leaveMissing")
  }

  /// Brings a file of an older shape up to date. It runs on every read, on any thread, so it must
  /// leave alone what it has already changed.
  public typealias Migration = @Sendable (inout DocumentTree) throws -> Void

  /// How the names of fields are spelled in the file.
  public var keys: Keys
  /// How dates are written.
  public var dates: Dates
  /// What becomes of keys that the type does not know.
  public var unknownKeys: UnknownKeys
  /// What the type sees of a field that the file lacks.
  public var missingKeys: MissingKeys
  /// The field that tells an array's element from all others. An element without it goes by `id`.
  public var identityKey: String
  /// One value for each type that stands in an array, a dictionary or an optional. It gives the
  /// fields that the file lacks there, but for the identity.
  public var elementDefaults: [any Encodable & Sendable]
  /// Changes the file's tree before it is decoded. The file itself changes with the next save.
  public var migrate: Migration?

  /// Creates options. The defaults are those of a plain `.json()` document.
  public init(
    keys: Keys = .asDeclared, dates: Dates = .iso8601, unknownKeys: UnknownKeys = .keep,
    missingKeys: MissingKeys = .useDefaults, identityKey: String = "id",
    elementDefaults: [any Encodable & Sendable] = [], migrate: Migration? = nil
  ) {
    self.keys = keys
    self.dates = dates
    self.unknownKeys = unknownKeys
    self.missingKeys = missingKeys
    self.identityKey = identityKey
    self.elementDefaults = elementDefaults
    self.migrate = migrate
  }
}
