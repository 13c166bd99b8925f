import DocwatchSystem

/// A device that shares a folder through Syncthing.
package struct SyncDevice: Hashable, Sendable, CustomStringConvertible {
  /// The first seven characters of Syncthing's id.
  package let id: String
  /// What Syncthing calls it here. A device behind a hub has no name.
  package let name: String?

  package init(_ id: String, name: String?) {
    (self.id, self.name) = (id, name?.isEmpty == true ? nil : name)
  }

  /// Safe for a terminal.
  package var description: String { BytePath(name ?? id).description }

  /// Whether a person means this device, by its name or by its id, short or in full.
  package func isCalled(_ text: String) -> Bool {
    name?.lowercased() == text.lowercased()
      || text.uppercased().split(separator: "-").first == id[...]
  }
}
