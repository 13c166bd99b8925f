import DocwatchSystem

extension Option {
  fileprivate static let noOpen: Option = Option(
    name: "--no-open", summary: "Only print the address")
  fileprivate static let port: Option = Option(
    name: "--port", argument: .one("N"), summary: "Listen on this port, and not on any free one")
}

extension Command {
  static let browse: Command = Command(
    name: "browse", summary: "See a folder's past, and settle conflicts, in a page",
    operands: "[DIR]",
    operandCount: 0...1, options: [.noOpen, .port, .json],
    details: """
      Opens the page with $BROWSER or xdg-open, and serves it to this machine until Ctrl-C.

      The address holds a secret that is new at each start. Whoever has it can read the folder's history and
      change its files.
      """,
    example: "~/Notes", run: runBrowse)

  private static func runBrowse(_ invocation: Invocation) throws -> ExitStatus {
    let port = invocation[.port] ?? "0"
    guard UInt16(port.text) != nil else {
      throw UsageError("--port takes a number up to 65535.", in: .browse)
    }
    let flags = [Option.noOpen, .json].filter(invocation.has).map { BytePath($0.name) }
    try ChildProgram(
      sibling: "docwatch-browse", [Invocation.resolved(invocation.folder()), port] + flags
    )
    .replaceThisProcess()
  }
}
