import DocwatchService
import DocwatchSystem
import DocwatchYAML
import FoundationEssentials
import Glibc

let usage: String = """
  Serves the page of `docwatch browse`, which starts it.

  Usage: docwatch-browse FOLDER PORT [--no-open] [--json]
  """

func say(_ text: String, on stream: Int32 = STDERR_FILENO) {
  try? Descriptor(owning: dup(stream)).write(Data((text + "\n").utf8))
}

/// Returns after SIGTERM, SIGINT or SIGHUP.
func serve(_ path: BytePath, port: UInt16, flags: ArraySlice<BytePath>) throws {
  var signals = sigset_t()
  sigemptyset(&signals)
  for number in [SIGTERM, SIGINT, SIGHUP] { sigaddset(&signals, number) }
  signal(SIGPIPE, SIG_IGN)
  // Before the first thread starts, so that each has them blocked.
  pthread_sigmask(SIG_BLOCK, &signals, nil)

  let folder = try BrowsedFolder(path) { say("docwatch: \($0)") }
  let site = Site(folder: folder)
  let server = try HTTPServer(port: port, screen: site.gate.refusal, respond: site.respond)
  let address = "http://127.0.0.1:\(server.port)\(site.gate.prefix)"
  say(
    flags.contains("--json")
      ? String(JSONLine { $0.add("url", address) }.text.dropLast())
      : "The history of \(path) is at\n\n  \(address)\n\nCtrl-C ends this.", on: STDOUT_FILENO)
  var launcher: Launcher?
  do {
    if !flags.contains("--no-open") { launcher = try Launcher(opening: address) }
  } catch {
    say("docwatch: \(error) Open the address yourself.")
  }

  var number: Int32 = 0
  while sigwait(&signals, &number) != 0 {}
  launcher?.removeFile()
  folder.finishAndExit()
}

LibYAML.use()
let arguments: [BytePath] = BytePath.processArguments
if arguments == ["--version"] {
  say("docwatch-browse \(Release.version)", on: STDOUT_FILENO)
} else if arguments == ["--help"] {
  say(usage, on: STDOUT_FILENO)
} else if arguments.count >= 2, let port = UInt16(arguments[1].text) {
  do {
    try serve(arguments[0].absolute().canonical(), port: port, flags: arguments[2...])
  } catch {
    say("docwatch: \(error)")
    exit(2)
  }
} else {
  say(usage)
  exit(2)
}
