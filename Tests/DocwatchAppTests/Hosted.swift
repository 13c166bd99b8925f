import Docwatch
import DocwatchTesting

struct Settings: Preferences {
  struct Window: Codable, Equatable {
    var width: Int = 800
    var height: Int = 600
  }

  var fontSize: Int = 13
  var theme: String = "light"
  var onboardingCompleted: Bool = false
  var window: Window = Window()
  var nickname: String?
}

/// A view in a host, and every body that it has produced.
final class Hosted<View: HostedView> {
  private final class Log {
    var bodies: [View.Body] = []
  }

  let host: ViewHost<View>
  let executor: ManualExecutor = ManualExecutor()
  private let log: Log = Log()

  init(_ view: View, environment: InjectedValues = InjectedValues()) throws {
    host = try ViewHost(view, environment: environment, executor: executor.executor) { [log] in
      log.bodies.append($0)
    }
  }

  /// After the evaluations that are due.
  var bodies: [View.Body] {
    executor.run()
    return log.bodies
  }
}
