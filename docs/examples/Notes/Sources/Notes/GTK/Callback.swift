/// A closure in the form of the `user_data` pointer that GLib hands back to a C function.
final class Callback<Argument> {
  private let action: (Argument) -> Void

  private init(_ action: @escaping (Argument) -> Void) {
    self.action = action
  }

  static func retain(_ action: @escaping (Argument) -> Void) -> UnsafeMutableRawPointer {
    Unmanaged.passRetained(Callback(action)).toOpaque()
  }

  static func call(_ context: UnsafeMutableRawPointer?, with argument: Argument) {
    guard let context else { return }
    Unmanaged<Callback>.fromOpaque(context).takeUnretainedValue().action(argument)
  }

  static func release(_ context: UnsafeMutableRawPointer?) {
    guard let context else { return }
    Unmanaged<Callback>.fromOpaque(context).release()
  }
}
