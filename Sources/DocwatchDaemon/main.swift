import DocwatchService
import DocwatchSyncthing
import DocwatchSystem
import DocwatchYAML
import FoundationEssentials
import Glibc

let usage: String = """
  Records the changes in every folder that `docwatch add` has registered.

  Usage: docwatchd [--help | --version]

  It runs in the foreground and logs to standard error. `docwatch daemon` runs it in the background.
  """

LibYAML.use()
do {
  switch Array(CommandLine.arguments.dropFirst()) {
  case []: try Daemon.run { try SyncthingAgent($0, $1) }
  case [SyncRequest.flag]:
    let input = try Descriptor(owning: dup(STDIN_FILENO)).readToEnd(limit: 1 << 20)
    let report = SyncSetup.answer(try JSONDecoder().decode(SyncRequest.self, from: input))
    print(String(decoding: try JSONEncoder().encode(report), as: UTF8.self))
  case ["--version"]: print("docwatchd \(Release.version)")
  case ["--help"], ["-h"]: print(usage)
  default:
    fputs(usage + "\n", fdopen(STDERR_FILENO, "w"))
    exit(2)
  }
} catch {
  Log.write((error as? Refusal)?.reason ?? "\(error)")
  exit(2)
}
