import DocwatchFiles
import DocwatchService
import Glibc

let usage: String = """
  Records the changes in every folder that `docwatch add` has registered.

  Usage: docwatchd [--help | --version]

  It runs in the foreground and logs to standard error. `docwatch daemon` runs it in the background.
  """

do {
  switch Array(CommandLine.arguments.dropFirst()) {
  case []: try Daemon.run { _ in throw Refusal(.system, "this release cannot sync") }
  case ["--version"]: print("docwatchd \(Release.version)")
  case ["--help"], ["-h"]: print(usage)
  default: throw Refusal(.system, usage)
  }
} catch {
  Log.write((error as? Refusal)?.reason ?? "\(error)")
  exit(2)
}
