import Docwatch
import DocwatchTesting
import Foundation
import TestSupport
import Testing

private enum Colour: InjectedKey {
  static let defaultValue: String? = "default"
}

extension InjectedValues {
  fileprivate var colour: String? {
    get { self[Colour.self] }
    set { self[Colour.self] = newValue }
  }
}

struct HostTests {
  private struct Shouted: UpdatingProperty {
    @Injected(\.colour) private var colour: String?
    private(set) var text: String = ""
    private(set) var updates: Int = 0

    mutating func update() {
      text = colour?.uppercased() ?? ""
      updates += 1
    }
  }

  private struct View: HostedView {
    let padding: Bool = false
    let shouted: Shouted = Shouted()
    @Document("shown") var shown
    @Document("unread") var unread

    var body: String { "\(shouted.text) \(shouted.updates) \(shown)" }
  }

  @Test func updateRunsBeforeEachBodyAndABurstIsOneEvaluation() throws {
    let files = InMemoryFiles()
    var environment = files.environment
    environment.colour = "red"
    let hosted = try Hosted(View(), environment: environment)
    hosted.host.view.unread = "x"
    #expect(hosted.bodies == ["RED 1 "])
    for _ in 0..<100 { hosted.host.view.shown += "x" }
    hosted.host.view.shown = "last"
    #expect(hosted.bodies == ["RED 1 ", "RED 2 last"])
    hosted.host.stop()
    hosted.host.view.shown = "stopped"
    #expect(hosted.bodies.count == 2)
  }

  @Test func aChangeWhileTheBodyRunsIsNotMissed() throws {
    struct Racing: HostedView {
      @Document("a") var text
      let meanwhile: () -> Void

      var body: String {
        defer { meanwhile() }
        return text
      }
    }
    let files = InMemoryFiles(["a": "old"])
    let hosted = try Hosted(Racing { files.write("new", to: "a") }, environment: files.environment)
    #expect(hosted.bodies == ["old", "new"])
  }

  @Test func aChangeToWhatUpdateReadIsNotMissedEither() throws {
    struct Cache: UpdatingProperty {
      @Document("a") private var text
      private(set) var copy: String = ""
      mutating func update() { copy = text }
    }
    struct Racing: HostedView {
      let cache: Cache = Cache()
      let meanwhile: () -> Void

      var body: String {
        meanwhile()
        return cache.copy
      }
    }
    let files = InMemoryFiles(["a": "old"])
    let hosted = try Hosted(Racing { files.write("new", to: "a") }, environment: files.environment)
    #expect(hosted.bodies == ["old", "new"])
  }

  @Test func anObjectThatAnActionMakesHasTheHostsEnvironment() throws {
    final class Model {
      @Injected(\.colour) var colour: String?
    }
    struct Page: HostedView {
      @Retained var model: Model = Model()
      let body: Int = 0
    }
    var environment = InjectedValues()
    environment.colour = "red"
    #expect(try Hosted(Page(), environment: environment).host.view.model.colour == "red")
  }

  @Test func aRetainedObjectIsMadeOnceAndADocumentFollowsItsPath() throws {
    struct Page: HostedView {
      @Retained var object: NSObject
      @Document var text: String

      init(_ path: String, made: Recorder<String>) {
        func make() -> NSObject {
          made.add(path)
          return NSObject()
        }
        _object = Retained(wrappedValue: make())
        _text = Document(path)
      }

      var body: String { withExtendedLifetime(object) { text } }
    }
    let (files, made) = (InMemoryFiles(["a": "1", "b": "2"]), Recorder<String>())
    let hosted = try Hosted(Page("a", made: made), environment: files.environment)
    try hosted.host.replaceView(with: Page("b", made: made))
    files.write("changed", to: "a")
    #expect((hosted.bodies, made.all) == (["1", "2"], ["a"]))
  }

  @MainActor private struct MainView: @MainActor HostedView {
    @Retained var count: Int = 0
    var body: Int { count }
  }

  @MainActor @Test func anActorCanBeTheExecutor() async throws {
    let bodies = Recorder<Int>()
    let host = try ViewHost(MainView(), executor: .actor(MainActor.shared)) { body in
      MainActor.assertIsolated()
      bodies.add(body)
    }
    let count = host.view.$count
    await Task.detached { count.wrappedValue = 5 }.value
    try await eventually { @Sendable in bodies.all == [0, 5] }
    host.stop()
  }

  @Test func scopesNestAndReachChildTasks() async {
    @Injected(\.colour) var outside
    #expect(outside == "default")
    let captured = await InjectedValues.with {
      $0.colour = "outer"
    } operation: {
      async let child = Injected(\.colour).wrappedValue
      #expect(await child == "outer")
      InjectedValues.with {
        $0.colour = nil
      } operation: {
        #expect(outside == nil)
      }
      InjectedValues.with {
        $0.container = nil
      } operation: {
        #expect(outside == "outer")
      }
      return Injected(\.colour)
    }
    #expect((outside, captured.wrappedValue) == ("default", "outer"))
  }
}
