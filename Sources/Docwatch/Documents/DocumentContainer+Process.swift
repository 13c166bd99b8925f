import DocwatchEngine
import DocwatchSystem

extension DocumentContainer {
  private static let automatic: Guarded<DocumentContainer?> = Guarded(nil)

  /// The container of wrappers that name none: the environment's `container`, or else the folder in
  /// `DOCWATCH_CONTAINER`, or else the app container named after the executable.
  public static var `default`: DocumentContainer {
    get throws { try chosen(in: .current) }
  }

  static func chosen(in environment: InjectedValues) throws -> DocumentContainer {
    try environment.container
      ?? automatic.withLock { automatic in
        let open = automatic.flatMap { DocumentRegistry.shared.isClosed($0.membership) ? nil : $0 }
        let container = try open ?? makeDefault(app: executableName, options: ContainerOptions())
        automatic = container
        return container
      }
  }

  /// Names the app whose container is the default, for documents opened from now on.
  /// `DOCWATCH_CONTAINER` still comes first.
  public static func setDefault(app: String, options: ContainerOptions = ContainerOptions()) throws
  {
    InjectedValues.global.container = try makeDefault(app: app, options: options)
  }

  /// Saves every document of the process on SIGTERM, SIGINT and SIGHUP, as on a normal exit. The
  /// signal then has the effect that it had before this call.
  public static func saveOnSignals() throws {
    _ = UnfinishedDocuments.process
    do {
      try ProcessEnd.catchSignals()
    } catch {
      throw DocwatchError(cannot: "catch signals for", BytePath(executableName), error)
    }
  }

  /// For an app that is going to the background, and may be killed there: saves every document of
  /// the process, and blocks until that is durable. An edit that cannot be saved is also put in the
  /// state folder, and the failure is thrown.
  public static func enterBackground() throws {
    if let failure = UnfinishedDocuments.process.reachBlocking(.secured) { throw failure }
  }

  private static func makeDefault(app: String, options: ContainerOptions) throws
    -> DocumentContainer
  {
    let folder = try Places.namedContainer ?? Places.container(ofApp: app)
    return try DocumentContainer(folder, app: app, options: options)
  }

  static var executableName: String {
    let path = (try? BytePath("/proc/self/exe").linkTarget()) ?? BytePath(CommandLine.arguments[0])
    // The kernel adds this once an upgrade has replaced the file.
    let mark = " (deleted)"
    let name = path.name.text
    return name.hasSuffix(mark) ? String(name.dropLast(mark.count)) : name
  }
}
