import DocwatchSystem
import FoundationEssentials

extension Command {
  static let manual: Command = Command(
    name: "manual", summary: "Write the man pages", operands: "DIR", operandCount: 1...1,
    options: [],
    details: """
      Writes docwatch.1, and docwatch-COMMAND.1 for each command. The folder is made if it is
      missing. The example installs the pages for yourself.
      """,
    example: "~/.local/share/man/man1", run: runManual)

  private static func runManual(_ invocation: Invocation) throws -> ExitStatus {
    let folder = (invocation[.directory] ?? "").appending(invocation.operands[0])
    let pages = [ManualPage(overviewOf: Program.groups)] + Program.commands.map { ManualPage($0) }
    do {
      let target = try folder.absolute()
      try target.createFolders(permissions: 0o777)
      for page in pages {
        try target.appending("\(page.name).1").replace(with: Data(page.text.utf8))
      }
    } catch {
      throw DocwatchError(cannot: "write the man pages to", folder, error)
    }
    return .done
  }
}
