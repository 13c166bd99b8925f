import Docwatch
import Foundation

// The measuring half of library.py and formats.py. It uses the library as an app would.
let arguments: [String] = Array(CommandLine.arguments.dropFirst())
guard arguments.count == 3, ["directory", "app"].contains(arguments[1]) else {
  exitWithUsage()
}
let container: DocumentContainer =
  try arguments[1] == "app"
  ? DocumentContainer(app: arguments[2]) : DocumentContainer(directory: arguments[2])

switch arguments[0] {
case "observe": try printChanges(in: container)
case "access": try measureAccess(in: container)
case "keystrokes": try await measureKeystrokes(in: container)
case "flush": try await measureFlush(in: container)
case "footprint": try await measureFootprint(in: container)
case "objects-docwatch":
  try await measureDocument("objects.json", in: container, setting: Card.edited)
case "numbers-docwatch": try await measureDocument("numbers.json", in: container, setting: -1)
case "objects-foundation":
  try measureFoundation("objects.json", in: container, setting: Card.edited)
case "numbers-foundation": try measureFoundation("numbers.json", in: container, setting: -1)
default: exitWithUsage()
}
try await container.close()

func exitWithUsage() -> Never {
  print("Usage: DocwatchBenchmark PART directory|app NAME")
  exit(2)
}
