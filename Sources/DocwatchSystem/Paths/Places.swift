/// Where containers and Docwatch's own state live, by the XDG base directory rules.
package enum Places {
  /// The folder that `DOCWATCH_CONTAINER` names.
  package static var namedContainer: BytePath? { BytePath(environment: "DOCWATCH_CONTAINER") }

  /// Nil if there is no home folder.
  package static var state: BytePath? {
    base("XDG_STATE_HOME", inHome: ".local/state")?.appending("docwatch")
  }

  package static func requireState() throws(DocwatchError) -> BytePath {
    guard let state else {
      throw DocwatchError(
        .notFound, cannot: "find", "the state folder",
        "neither XDG_STATE_HOME nor HOME is set to an absolute path")
    }
    return state
  }

  /// Nil if there is no home folder.
  package static var configuration: BytePath? { base("XDG_CONFIG_HOME", inHome: ".config") }

  package static func container(ofApp id: String) throws(DocwatchError) -> BytePath {
    try folder(ofApp: id, in: base("XDG_DATA_HOME", inHome: ".local/share"), "XDG_DATA_HOME")
      .appending("Documents")
  }

  package static func configuration(ofApp id: String) throws(DocwatchError) -> BytePath {
    try folder(ofApp: id, in: configuration, "XDG_CONFIG_HOME")
  }

  /// All that can hold an app's configuration, from the least important to the most.
  package static func configurationFolders(ofApp id: String) throws(DocwatchError) -> [BytePath] {
    let listed = (BytePath(environment: "XDG_CONFIG_DIRS") ?? "/etc/xdg").bytes
      .split(separator: UInt8(ascii: ":")).map { BytePath($0) }.filter(\.isAbsolute)
    var folders: [BytePath] = []
    for base in [configuration].compactMap({ $0 }) + listed + ["/etc"] {
      let folder = try folder(ofApp: id, in: base, "XDG_CONFIG_HOME")
      if !folders.contains(folder) { folders.append(folder) }
    }
    return folders.reversed()
  }

  /// `variable` is the one that should have given the base.
  private static func folder(ofApp id: String, in base: BytePath?, _ variable: String)
    throws(DocwatchError) -> BytePath
  {
    let name = BytePath(id)
    func refuse(_ code: DocwatchError.Code, _ reason: String) -> DocwatchError {
      DocwatchError(code, cannot: "find the container of", name, reason)
    }
    guard name.components == [name], name != "..", !name.bytes.contains(0) else {
      throw refuse(.invalidPath, "an app's id must be usable as one folder name")
    }
    guard let base else {
      throw refuse(.notFound, "neither \(variable) nor HOME is set to an absolute path")
    }
    return base.appending(name)
  }

  private static func base(_ variable: String, inHome fallback: BytePath) -> BytePath? {
    let candidates = [
      BytePath(environment: variable), BytePath(environment: "HOME")?.appending(fallback),
    ]
    return candidates.compactMap { $0 }.first(where: \.isAbsolute)
  }
}
