import CGTK
import Docwatch
import Foundation

do {
  let arguments = try Arguments(CommandLine.arguments.dropFirst())
  if arguments.wantsHelp {
    print(Arguments.usage)
    exit(0)
  }
  try DocumentContainer.setDefault(app: "Notes", options: arguments.options)
  try DocumentContainer.saveOnSignals()
  let container =
    try arguments.folder.map { try DocumentContainer(directory: $0, options: arguments.options) }
    ?? .default

  guard gtk_init_check() != 0 else { throw StartError("Cannot open a display.") }
  try NotesWindow(container: container).run()
  // Blocks until every edit is on disk, and throws if one is not.
  try DocumentContainer.enterBackground()
} catch {
  FileHandle.standardError.write(Data("\(error)\n".utf8))
  exit(1)
}
