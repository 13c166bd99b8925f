import Docwatch
import DocwatchTesting
import Foundation
import TestSupport

/// A container on real files or in memory. A test that runs on both also shows that they behave alike.
final class Place {
  let container: DocumentContainer
  let options: ContainerOptions
  private let sandbox: Sandbox?
  private let files: InMemoryFiles

  /// Nothing is saved by the debounce.
  init(isReal: Bool, _ change: (inout ContainerOptions) -> Void = { _ in }) throws {
    sandbox = isReal ? try Sandbox() : nil
    var options = sandbox?.options() ?? ContainerOptions()
    (options.debounce, options.maximumDelay) = (.seconds(3600), .seconds(3600))
    change(&options)
    files = InMemoryFiles(options: isReal ? ContainerOptions() : options)
    self.options = isReal ? options : files.options
    container = try DocumentContainer(directory: sandbox?.path("w") ?? "w", options: self.options)
  }

  /// The path for the calls that take any, of a file within the container or, with `../`, beside it.
  func fullPath(_ path: String) -> String {
    let relative = path.hasPrefix("../") ? String(path.dropFirst(3)) : "w/\(path)"
    return sandbox?.path(relative) ?? "/\(relative)"
  }

  func write(_ text: String, to path: String) async throws {
    guard let sandbox else { return files.write(text, to: fullPath(path)) }
    try sandbox.write(text, to: "new")
    try await sandbox.run("cd w; mkdir -p \"$(dirname '\(path)')\"; cat ../new > '\(path)'")
  }

  func rename(_ path: String, to newPath: String) async throws {
    files.rename(fullPath(path), to: fullPath(newPath))
    try await sandbox?.run("cd w; mv \(path) \(newPath)")
  }

  func remove(_ path: String) async throws {
    files.remove(fullPath(path))
    try await sandbox?.run("rm w/\(path)")
  }

  func text(of path: String) -> String? {
    sandbox == nil ? files.text(of: fullPath(path)) : sandbox?.read("w/\(path)")
  }
}
