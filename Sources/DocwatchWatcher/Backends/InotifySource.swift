import CLinux
import DocwatchSystem
import Glibc

/// inotify through its system calls.
final class InotifySource: EventSource {
  let instance: Descriptor
  private let loop: EventLoop
  private var buffer: [UInt8] = []

  init(loop: EventLoop, instance: Descriptor? = nil, onEvents: @escaping @Sendable () -> Void)
    throws(SystemError)
  {
    self.loop = loop
    if let instance {
      self.instance = instance
    } else {
      let flags = Int32(IN_CLOEXEC | IN_NONBLOCK)
      self.instance = Descriptor(owning: try systemCall("inotify_init") { inotify_init1(flags) })
    }
    loop.when(self.instance, has: .input, onEvents)
  }

  deinit {
    loop.when(instance, has: .input, nil)
    // Closing an instance waits some milliseconds for the kernel, which the loop should not.
    loop.inBackground { [instance] in withExtendedLifetime(instance) {} }
  }

  /// `IN_EXCL_UNLINK` keeps writes to a replaced file from showing under its old name.
  static func mask(for kinds: EventKinds) -> UInt32 {
    kinds.rawValue | UInt32(IN_MASK_ADD | IN_EXCL_UNLINK)
  }

  /// How many bytes of events the kernel holds. Draining stops there, so a flood cannot hold the
  /// loop for ever.
  var backlog: Int { Int(dw_bytes_waiting(instance.number)) }

  func watch(_ target: Descriptor, for kinds: EventKinds) throws(SystemError) -> Int {
    let watch = try systemCall("inotify_add_watch") {
      target.path.withCString { inotify_add_watch(instance.number, $0, Self.mask(for: kinds)) }
    }
    return Int(watch)
  }

  func unwatch(_ watch: Int) {
    inotify_rm_watch(instance.number, Int32(watch))
  }

  func drain(catchingUp: Bool, _ handle: (WatchEvent) -> Void) {
    var remaining = backlog
    while remaining > 0 {
      if buffer.isEmpty { buffer = [UInt8](repeating: 0, count: 65536) }
      let count = try? systemCall("read") { read(instance.number, &buffer, buffer.count) }
      guard let count, count > 0 else { return }
      remaining -= count
      buffer.withUnsafeBytes { bytes in
        var offset = 0
        while offset < count, let start = bytes.baseAddress {
          let event = (start + offset).assumingMemoryBound(to: inotify_event.self)
          handle(WatchEvent(event))
          offset += event.size
        }
      }
    }
  }
}

extension WatchEvent {
  init(_ event: UnsafePointer<inotify_event>) {
    let name = UnsafeRawPointer(event + 1).assumingMemoryBound(to: CChar.self)
    self.init(
      watch: event.pointee.wd < 0 ? nil : Int(event.pointee.wd),
      kinds: EventKinds(rawValue: event.pointee.mask),
      name: event.pointee.len == 0 ? nil : BytePath(cString: name), cookie: event.pointee.cookie)
  }
}

extension UnsafePointer<inotify_event> {
  /// The event's length in the kernel's queue.
  var size: Int { MemoryLayout<inotify_event>.size + Int(pointee.len) }
}
