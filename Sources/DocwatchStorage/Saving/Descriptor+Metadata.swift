import CLinux
import DocwatchSystem
import Glibc

extension Descriptor {
  private static let accessList: BytePath = "system.posix_acl_access"

  /// Gives this new file the owner, attributes, access list and mode of `model`, as far as the
  /// process may. It never ends up readable by more people than the model.
  func copyMetadata(from model: Descriptor) throws(SystemError) {
    let (wanted, present) = (try model.status(), try status())
    var permissions = wanted.permissions
    var keepsGroup = wanted.group == present.group
    if wanted.owner != present.owner || !keepsGroup {
      let keepsOwner = try ifAllowed("chown") { fchown(number, wanted.owner, wanted.group) }
      if !keepsOwner { permissions &= ~(S_ISUID | S_ISGID) }
      if !keepsGroup { keepsGroup = try ifAllowed("chown") { fchown(number, .max, wanted.group) } }
    }
    // The old group's rights must not pass to ours.
    if !keepsGroup { permissions &= ~0o070 | (permissions & 0o007) << 3 }

    let names = try model.attributeNames().filter { keepsGroup || $0 != Self.accessList }
    if !names.contains(Self.accessList) {
      // The folder's default list has been applied, which the model may not have.
      try ifAllowed("removexattr") { Self.accessList.withCString { fremovexattr(number, $0) } }
    }
    for name in names {
      let value = try Self.sized("getxattr") { buffer, size in
        name.withCString { fgetxattr(model.number, $0, buffer, size) }
      }
      guard let value else { continue }
      let isSet = try ifAllowed("setxattr") {
        name.withCString { fsetxattr(number, $0, value, value.count, 0) }
      }
      // With a list, the group's bits are the list's mask and not the group's own rights.
      if !isSet, name == Self.accessList { permissions &= ~0o070 }
    }
    try setPermissions(permissions)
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
  private static func sized(_ name: String, _ call: (UnsafeMutableRawPointer?, Int) -> Int)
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
