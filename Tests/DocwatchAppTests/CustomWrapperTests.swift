import Docwatch
import DocwatchTesting
import Foundation
import Observation
import TestSupport
import Testing

/// What app developers write on top of the public API.
struct CustomWrapperTests {
  private struct NumberView: HostedView {
    @Document("test.txt") var text

    var body: String { text }
    func pressButton() { text = "\(Int.random(in: 1...1_000_000))" }
  }

  @Test func aDocumentInAView() async throws {
    let sandbox = try Sandbox()
    var environment = InjectedValues()
    environment.container = try sandbox.container()
    let first = try Hosted(NumberView(), environment: environment)
    first.host.view.pressButton()
    let number = try #require(Int(first.host.view.text)).description
    try await environment.container?.close()
    #expect(first.bodies == ["", number])

    environment.container = try sandbox.container()
    let relaunched = try Hosted(NumberView(), environment: environment)
    try await sandbox.run("echo edited > w/test.txt")
    await environment.container?.barrier()
    #expect(relaunched.bodies == [number, "edited\n"])
  }

  @propertyWrapper private struct Counter: UpdatingProperty {
    @Retained private var count: Int = 0

    var wrappedValue: Int {
      get { count }
      nonmutating set { count = newValue }
    }
  }

  private struct CounterView: HostedView {
    let title: String
    @Counter var count: Int

    var body: String { "\(title) \(count)" }
  }

  @Test func aCounterSurvivesItsView() throws {
    let hosted = try Hosted(CounterView(title: "a"))
    for _ in 0..<3 { hosted.host.view.count += 1 }
    #expect(hosted.bodies == ["a 0", "a 3"])
    hosted.host.view.count += 1
    try hosted.host.replaceView(with: CounterView(title: "b"))
    #expect(hosted.bodies == ["a 0", "a 3", "b 4"])
    #expect(try Hosted(hosted.host.view).bodies == ["b 0"])
  }

  @propertyWrapper private struct Setting<Value: Equatable & Sendable>: UpdatingProperty {
    @Preference private var value: Value

    init(_ key: WritableKeyPath<Settings, Value>) {
      _value = Preference(key)
    }

    var wrappedValue: Value {
      get { value }
      nonmutating set { value = newValue }
    }
  }

  private struct OnboardingView: HostedView {
    @Setting(\.onboardingCompleted) var isDone
    var body: Bool { isDone }
  }

  private struct ThemeView: HostedView {
    @Setting(\.theme) var theme
    var body: String { theme }
  }

  @Test func aSettingUpdatesOnlyItsOwnViews() throws {
    let files = InMemoryFiles()
    let views = try (0..<2).map { _ in try Hosted(OnboardingView(), environment: files.environment)
    }
    let other = try Hosted(ThemeView(), environment: files.environment)
    views[0].host.view.isDone = true
    files.clock.advance(by: .seconds(1))
    #expect(views.map(\.bodies) == [[false, true], [false, true]])
    files.write("{}", to: "preferences.json")
    #expect(views.map(\.bodies) == [[false, true, false], [false, true, false]])
    #expect(other.bodies == ["light"])
  }

  /// Used on one thread only.
  @Observable fileprivate final class Account: @unchecked Sendable {
    var name: String = "Ada"
  }

  @propertyWrapper private struct UserName: UpdatingProperty {
    @InjectedObject private var account: Account
    var wrappedValue: String { account.name }
  }

  private struct GreetingView: HostedView {
    @UserName var name: String
    var body: String { "Hello, \(name)" }
  }

  @Test func anInjectedObjectOrAClearError() throws {
    let account = Account()
    var environment = InjectedValues()
    environment[object: Account.self] = account
    let hosted = try Hosted(GreetingView(), environment: environment)
    account.name = "Grace"
    #expect(hosted.bodies == ["Hello, Ada", "Hello, Grace"])

    let error = #expect(throws: MissingObjectError.self) { try Hosted(GreetingView()) }
    #expect(error?.description.hasPrefix("No Account was supplied.") == true)
  }
}
