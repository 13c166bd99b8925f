import Docwatch
import Foundation

// The measuring half of Tests/Benchmarks/library.py. It uses the library as an app would.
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
default: exitWithUsage()
}
try await container.close()

func exitWithUsage() -> Never {
  print("Usage: DocwatchBenchmark observe|access|keystrokes|flush|footprint directory|app NAME")
  exit(2)
}
