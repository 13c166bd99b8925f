import Foundation
import TestSupport

/// A folder that is updated as Kubernetes updates a mounted ConfigMap: each file is a link through
/// `..data`, and that link is replaced.
struct ConfigMap {
  private let folder: String

  init(at folder: String) {
    self.folder = folder
  }

  func swap(to contents: [String: String]) throws {
    let (files, generation) = (FileManager.default, "..\(UUID())")
    try files.createDirectory(atPath: "\(folder)/\(generation)", withIntermediateDirectories: true)
    for (name, text) in contents {
      try Data(text.utf8).write(to: URL(fileURLWithPath: "\(folder)/\(generation)/\(name)"))
    }
    let old = try? files.destinationOfSymbolicLink(atPath: "\(folder)/..data")
    try files.createSymbolicLink(atPath: "\(folder)/..data_tmp", withDestinationPath: generation)
    guard rename("\(folder)/..data_tmp", "\(folder)/..data") == 0 else {
      throw TestFailure("The swap has failed")
    }
    for name in contents.keys where !files.fileExists(atPath: "\(folder)/\(name)") {
      try files.createSymbolicLink(
        atPath: "\(folder)/\(name)", withDestinationPath: "..data/\(name)")
    }
    if let old { try files.removeItem(atPath: "\(folder)/\(old)") }
  }
}
