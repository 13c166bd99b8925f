import DocwatchSystem
import Glibc

/// The daemon as a systemd user service.
package enum Systemd {
  package static let unitName: BytePath = "docwatch.service"

  /// `stateHome` is given if it is not the default, since a service does not get the shell's.
  package static func unit(running program: BytePath, stateHome: BytePath?) -> String {
    let environment = stateHome.map { "Environment=\(quoted("XDG_STATE_HOME=" + $0.text))\n" }
    return """
      [Unit]
      Description=Docwatch background watcher

      [Service]
      Type=notify
      ExecStart=\(quoted(program.text))
      \(environment ?? "")Restart=on-failure
      # It is ready once it has caught up, which can be long after many changes.
      TimeoutStartSec=infinity

      [Install]
      WantedBy=default.target

      """
  }

  /// Tells the service manager, if there is one, as sd_notify(3) does.
  static func notify(_ state: String) {
    guard var name = BytePath(environment: "NOTIFY_SOCKET")?.bytes else { return }
    var address = sockaddr_un()
    guard name.count < MemoryLayout.size(ofValue: address.sun_path) else { return }
    if name[0] == UInt8(ascii: "@") { name[0] = 0 }
    address.sun_family = sa_family_t(AF_UNIX)
    withUnsafeMutableBytes(of: &address.sun_path) { $0.copyBytes(from: name) }
    let sender = socket(AF_UNIX, Int32(SOCK_DGRAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
    defer { close(sender) }
    let length = socklen_t(MemoryLayout<sa_family_t>.size + name.count)
    withUnsafePointer(to: &address) {
      $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
        _ = sendto(sender, state, state.utf8.count, Int32(MSG_DONTWAIT), $0, length)
      }
    }
  }

  private static func quoted(_ word: String) -> String {
    let escaped = word.unicodeScalars.map { scalar -> String in
      switch scalar {
      case "\\", "\"": "\\\(scalar)"
      case "%": "%%"
      case ..<" ": "\\x" + String(scalar.value, radix: 16).padded(toRight: 2, with: "0")
      default: "\(scalar)"
      }
    }
    return "\"\(escaped.joined())\""
  }
}
