import CLinux
import DocwatchSystem

/// Who may read, write and run a file, or enter a folder.
package struct AccessRights: Hashable, Sendable {
  package var permissions: UInt32
  /// Both are nil if they are not known.
  package let owner: UInt32?
  package let group: UInt32?
  /// The POSIX access list, as the kernel stores it.
  package var accessList: [UInt8]?

  package init(permissions: UInt32, owner: UInt32?, group: UInt32?, accessList: [UInt8]?) {
    self.permissions = permissions
    self.owner = owner
    self.group = group
    self.accessList = accessList
  }

  init(_ status: FileStatus) {
    self.init(
      permissions: status.permissions, owner: status.owner, group: status.group, accessList: nil)
  }

  /// Those of what is at a path, or behind a link there. `status` is its status. A file's set-user-id
  /// and set-group-id bits are left out: they were granted to one content, and must not pass to another.
  package init(of path: BytePath, status: FileStatus) {
    self.init(status)
    if status.kind == .file { permissions &= 0o777 }
    accessList = try? Descriptor.sized("getxattr") { buffer, size in
      path.withCString { path in
        Descriptor.accessList.withCString { getxattr(path, $0, buffer, size) }
      }
    }
  }

  /// Nil if nothing is there.
  package init?(of path: BytePath) {
    guard let status = try? FileStatus(of: path, followLinks: true) else { return nil }
    self.init(of: path, status: status)
  }

  /// One group's rights must not pass to another, which gets no more than everybody has.
  package static func forAnotherGroup(_ permissions: UInt32) -> UInt32 {
    permissions & (~0o070 | (permissions & 0o007) << 3)
  }

  /// Gives them to a file or folder as far as the process may, and never wider ones. Follows no link.
  package func apply(to path: BytePath) throws {
    let file = try Descriptor(path, to: .read)
    guard try file.status().identity == FileStatus(of: path).identity else {
      throw Refusal(.wrongKind, "it is a link")
    }
    try file.apply(self)
  }
}
