import DocwatchStorage
import DocwatchSystem
import FoundationEssentials

/// Opens an address in a browser. Every user can see a command line, so the browser is given a private file that
/// leads on to the address.
struct Launcher {
  private let file: BytePath

  init(opening address: String) throws {
    file = try Places.requireState().appending("browse/\(UInt64.random(in: 0...UInt64.max)).html")
    let browser = try ChildProgram([BytePath(environment: "BROWSER") ?? "xdg-open", file])
    let page = """
      <!doctype html><title>Docwatch</title><meta name="referrer" content="no-referrer">
      <meta http-equiv="refresh" content="0;url=\(address)"><a href="\(address)">Open Docwatch</a>

      """
    do {
      try file.parent.createFolders(permissions: 0o700)
      try file.replace(with: Data(page.utf8), isPrivate: true)
    } catch {
      throw DocwatchError(cannot: "write", file, error)
    }
    // In a session of its own, so that Ctrl-C here does not close the browser.
    _ = try browser.detach(loggingTo: Descriptor("/dev/null", to: .write))
  }

  func removeFile() {
    try? file.remove()
  }
}
