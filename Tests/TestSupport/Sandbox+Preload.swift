extension Sandbox {
  /// Compiles C into a shared library. Returns what to put before a command to have it loaded.
  package func preloading(_ source: String) async throws -> String {
    try write(source, to: "shim.c")
    try await run("clang -shared -fPIC -o shim.so shim.c -ldl")
    return "env LD_PRELOAD=\(path("shim.so"))"
  }
}
