import CLinux
import DocwatchSystem
import Glibc

extension Descriptor {
  static let accessList: BytePath = "system.posix_acl_access"

  /// Gives this new file the owner, attributes, access list and mode of `model`, as far as the
  /// process may. It never ends up readable by more people than the model.
  func copyMetadata(from model: Descriptor) throws(SystemError) {
    var rights = AccessRights(try model.status())
    var attributes: [(name: BytePath, value: [UInt8])] = []
    for name in try model.attributeNames() {
      let value = try Self.sized("getxattr") { buffer, size in
        name.withCString { fgetxattr(model.number, $0, buffer, size) }
      }
      guard let value else { continue }
      if name == Self.accessList {
        rights.accessList = value
      } else {
        attributes.append((name, value))
      }
    }
    try apply(rights, attributes: attributes)
  }

  /// Gives the file these rights as far as the process may, and never wider ones.
  func apply(_ wanted: AccessRights, attributes: [(name: BytePath, value: [UInt8])] = [])
    throws(SystemError)
  {
    guard let owner = wanted.owner, let group = wanted.group else {
      return try setPermissions(wanted.permissions)
    }
    let present = try status()
    var permissions = wanted.permissions
    var keepsGroup = group == present.group
    if owner != present.owner || !keepsGroup {
      let keepsOwner = try ifAllowed("chown") { fchown(number, owner, group) }
      if !keepsOwner { permissions &= ~(S_ISUID | S_ISGID) }
      if !keepsGroup { keepsGroup = try ifAllowed("chown") { fchown(number, .max, group) } }
    }
    if !keepsGroup { permissions = AccessRights.forAnotherGroup(permissions) }

    // After the change of owner, which clears some, and before the mode, which may forbid it.
    for (name, value) in attributes { try setAttribute(name, to: value) }
    if keepsGroup, let list = wanted.accessList {
      // With a list, the group's bits are the list's mask and not the group's own rights.
      if try !setAttribute(Self.accessList, to: list) { permissions &= ~0o070 }
    } else {
      // The folder's default list has been applied, which is not wanted.
      try ifAllowed("removexattr") { Self.accessList.withCString { fremovexattr(number, $0) } }
    }
    try setPermissions(permissions)
  }

  @discardableResult
  private func setAttribute(_ name: BytePath, to value: [UInt8]) throws(SystemError) -> Bool {
    try ifAllowed("setxattr") { name.withCString { fsetxattr(number, $0, value, value.count, 0) } }
  }

  /// A filesystem without modes counts as having done it.
  func setPermissions(_ permissions: mode_t) throws(SystemError) {
    try ifAllowed("chmod") { fchmod(number, permissions) }
  }

  private func attributeNames() throws(SystemError) -> [BytePath] {
    let list = try Self.sized("listxattr") { buffer, size in
      flistxattr(number, buffer?.assumingMemoryBound(to: CChar.self), size)
    }
    return (list ?? []).split(separator: 0).map { BytePath($0) }
  }

  /// Returns false if the process or the filesystem cannot do this at all.
  @discardableResult
  private func ifAllowed(_ name: String, _ call: () -> Int32) throws(SystemError) -> Bool {
    do {
      try systemCall(name, call)
      return true
    } catch {
      if error.isOutOfReach { return false }
      throw error
    }
  }

  /// Makes a call that first tells the size of its answer. Nil if there is no answer to be had.
  static func sized(_ name: String, _ call: (UnsafeMutableRawPointer?, Int) -> Int)
    throws(SystemError) -> [UInt8]?
  {
    do {
      var bytes = [UInt8](repeating: 0, count: try systemCall(name) { call(nil, 0) })
      if bytes.isEmpty { return bytes }
      let count = try systemCall(name) {
        bytes.withUnsafeMutableBytes { call($0.baseAddress, $0.count) }
      }
      return Array(bytes[..<count])
    } catch {
      if error.isOutOfReach { return nil }
      throw error
    }
  }
}

extension SystemError {
  fileprivate var isOutOfReach: Bool {
    isUnsupported || code == .permissionDenied || number == ENODATA
  }
}
