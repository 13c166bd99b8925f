import TestSupport

extension Sandbox {
  /// Runs a script in `w`, where `sync` waits until history has all so far. Returns its output.
  @discardableResult
  func inFolder(_ script: String) async throws -> String {
    try await run("cd w; sync() { docwatch status > /dev/null; }; set -o pipefail\n" + script)
  }

  /// The same for a script that may fail.
  func attemptInFolder(_ script: String) async throws -> Child.Ending {
    try await attempt("cd w; sync() { docwatch status > /dev/null; }\n" + script)
  }

  /// Registers `w` with what `setUp` has put there, and starts the daemon if one is wanted.
  func register(_ setUp: String, flags: String = "", withDaemon: Bool = false) async throws
    -> Child?
  {
    try await inFolder("\(setUp)\ndocwatch add \(flags) > /dev/null")
    return withDaemon ? try await daemon() : nil
  }

  /// The paths that history has versions of.
  func recordedPaths() async throws -> Set<String> { Set(try await log().map(\.path)) }
}
