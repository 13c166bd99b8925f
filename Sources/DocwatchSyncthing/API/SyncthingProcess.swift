import DocwatchSystem
import FoundationEssentials

/// A running Syncthing, for what its command line overrides in `config.xml`. Only one of this user is found.
struct SyncthingProcess {
  private let folder: BytePath

  /// The process that has a file in `home` open, or names that folder in its arguments.
  init?(home: BytePath) {
    let home = home.canonical()
    let found = BytePath("/proc").entries.first { process in
      guard Int(process.name.text) != nil,
        Self.words(in: process.appending("comm")).first?.hasPrefix("syncthing") == true
      else { return false }
      let open = process.appending("fd").entries.compactMap { try? $0.linkTarget() }
      let named = ["home", "config"].compactMap { Self.option($0, of: process) }
      return open.contains { $0.isWithin(home) }
        || named.contains { process.appending("cwd").appending(BytePath($0)).canonical() == home }
    }
    guard let found else { return nil }
    folder = found
  }

  /// What a folder's relative path starts from.
  var workingFolder: BytePath? { try? folder.appending("cwd").linkTarget() }

  var guiAddress: String? {
    let variable = Self.words(in: folder.appending("environ")).first {
      $0.hasPrefix("STGUIADDRESS=")
    }
    let address =
      Self.option("gui-address", of: folder) ?? variable.map { String($0.dropFirst(13)) }
    return address?.isEmpty == true ? nil : address
  }

  /// The value of `--name=value` or `--name value`, which may have one dash only.
  private static func option(_ name: String, of process: BytePath) -> String? {
    let arguments = words(in: process.appending("cmdline"))
    for (index, argument) in arguments.enumerated() where argument.hasPrefix("-") {
      let parts = argument.drop { $0 == "-" }.split(separator: "=", maxSplits: 1).map(String.init)
      if parts.first == name {
        return parts.dropFirst().first ?? arguments.dropFirst(index + 1).first
      }
    }
    return nil
  }

  private static func words(in file: BytePath) -> [String] {
    ((try? file.contents(limit: 1 << 20)) ?? Data()).split(separator: 0).map {
      String(decoding: $0, as: UTF8.self)
    }
  }
}
