import Docwatch
import DocwatchTesting
import Foundation
import FoundationNetworking
import TestSupport
import Testing

private struct Client: InjectedKey {
  static let defaultValue: Client = Client(server: "")
  let server: String

  func get(_ path: String) async throws -> Data {
    let configuration = URLSessionConfiguration.ephemeral
    configuration.connectionProxyDictionary = [:]
    let session = URLSession(configuration: configuration)
    defer { session.finishTasksAndInvalidate() }
    let (data, response) = try await session.data(from: #require(URL(string: server + path)))
    guard (response as? HTTPURLResponse)?.statusCode == 200 else { throw TestFailure("Not found") }
    return data
  }
}

extension InjectedValues {
  fileprivate var client: Client {
    get { self[Client.self] }
    set { self[Client.self] = newValue }
  }
}

/// As an app would write it, with nothing but `Injected` and `Retained`.
@propertyWrapper private struct FeedLoader<Item: Decodable & Sendable>: UpdatingProperty {
  @Injected(\.client) private var client: Client
  @Retained private var state: LoadState<[Item]> = .idle
  private let path: String

  init(_ path: String) {
    self.path = path
  }

  var wrappedValue: LoadState<[Item]> { state }
  var projectedValue: Self { self }

  func update() {
    if case .idle = state { retry() }
  }

  func retry() {
    state = .loading
    Task { [client, path, state = $state] in
      do {
        state.wrappedValue = .loaded(
          try JSONDecoder().decode([Item].self, from: await client.get(path)))
      } catch {
        state.wrappedValue = .failed(error)
      }
    }
  }
}

private protocol Feed: HostedView where Body == String {
  init()
  func retry()
}

private struct OwnFeed: Feed {
  @FeedLoader<Int>("/feed") var feed
  var body: String { "\(feed)" }
  func retry() { $feed.retry() }
}

private struct BuiltInFeed: Feed {
  @Loader(\.client, load: { try JSONDecoder().decode([Int].self, from: await $0.get("/feed")) })
  var feed
  var body: String { "\(feed)" }
  func retry() { $feed.reload() }
}

struct LoaderTests {
  /// Loads from a real server, which at first has no feed.
  private func check<View: Feed>(_ type: View.Type, feed: String) async throws {
    let sandbox = try Sandbox()
    let server = try sandbox.start("exec python3 -um http.server --bind 127.0.0.1 --directory w 0")
    let port = try #require(try await server.nextLine().firstMatch(of: /port (\d+)/)).1
    var environment = InjectedValues()
    environment.client = Client(server: "http://127.0.0.1:\(port)")

    let hosted = try Hosted(View(), environment: environment)
    await hosted.executor.runWhenDue()
    #expect(hosted.bodies == ["loading", "failed(Not found)"])

    try sandbox.write(feed, to: "w/feed")
    hosted.host.view.retry()
    try await eventually { hosted.bodies.last == "loaded(\(feed))" }
    let count = hosted.bodies.count
    #expect(count <= 4)
    for _ in 0..<20 { try hosted.host.replaceView(with: View()) }
    #expect(hosted.bodies[count...].map { $0 } == Array(repeating: "loaded(\(feed))", count: 20))

    server.signal(SIGTERM)
    #expect(try await server.finish().errors.ranges(of: "GET /feed").count == 2)
  }

  @Test(arguments: ["[1, 2]", "[]"])
  func oneRequestForManyEvaluationsAndAFailureCanBeRetried(feed: String) async throws {
    try await check(OwnFeed.self, feed: feed)
    try await check(BuiltInFeed.self, feed: feed)
  }

  private struct SlowView: HostedView {
    @Loader<Int> var number: LoadState<Int>

    init(id: Int, events: Recorder<String>) {
      _number = Loader(\.client, id: id) { _ in
        if id == 2 { return id }
        try? await Task.sleep(for: .seconds(3600))
        events.add("cancelled \(id)")
        return id
      }
    }

    var body: String { "\(number)" }
  }

  @Test func aNewIDOrTheHostsEndCancels() async throws {
    let events = Recorder<String>()
    #expect(SlowView(id: 1, events: events).body == "idle")
    var hosted: Hosted? = try Hosted(SlowView(id: 1, events: events))
    try hosted?.host.replaceView(with: SlowView(id: 2, events: events))
    try await eventually { events.all == ["cancelled 1"] && hosted?.bodies.last == "loaded(2)" }
    #expect(hosted?.bodies.contains("loaded(1)") == false)

    try hosted?.host.replaceView(with: SlowView(id: 3, events: events))
    let view = hosted?.host.view
    hosted = nil
    try await eventually { events.all == ["cancelled 1", "cancelled 3"] }
    #expect(view?.body == "loading")
  }
}
