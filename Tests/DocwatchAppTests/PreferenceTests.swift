import Docwatch
import DocwatchTesting
import Foundation
import Observation
import TestSupport
import Testing

struct PreferenceTests {
  private let files: InMemoryFiles = InMemoryFiles()
  private let store: PreferenceStore<Settings>

  init() {
    store = PreferenceStore(in: files.container)
  }

  private func edit(_ text: String) {
    files.write(text, to: "preferences.json")
  }

  /// The file after a save, without white space.
  private var saved: String? {
    files.clock.advance(by: .seconds(1))
    return files.text(of: "preferences.json")?.filter { !$0.isWhitespace }
  }

  @Test func theFileHoldsOnlyWhatDiffersFromTheDefaults() {
    store[\.theme] = "light"
    #expect(saved == nil)
    store[\.fontSize] += 1
    store[\.window.width] = 1
    store[\.nickname] = "me"
    #expect(saved == #"{"fontSize":14,"window":{"width":1},"nickname":"me"}"#)
    store[\.window.width] = 800
    store.reset(\.nickname)
    #expect(saved == #"{"fontSize":14}"#)
    store.resetAll()
    #expect(saved == "{}")
    store[\.theme] = "dark"
    files.clock.advance(by: .seconds(1))
    #expect(files.text(of: "preferences.json") == "{\n  \"theme\": \"dark\"\n}\n")
  }

  @Test func commentsAndUnknownKeysStay() {
    edit("// mine\n{\"future\": 1, \"window\": {\"width\": 1, \"future\": 2}, \"theme\": \"x\"}")
    store.resetAll()
    #expect(saved == #"//mine{"future":1,"window":{"future":2}}"#)
  }

  @Test func aMistypedValueSpoilsOnlyItsOwnKey() {
    edit(#"{"fontSize": "big", "theme": "dark", "window": {"width": [], "height": 1}}"#)
    #expect((store[\.fontSize], store[\.theme]) == (13, "dark"))
    #expect(store[\.window] == Settings.Window(width: 800, height: 1))
    #expect(store.error?.description.contains("line 1, column 14 (key path fontSize)") == true)
    #expect(store.error?.description.contains("window.width") == true)

    store[\.theme] = "blue"
    store[\.window.height] = 600
    #expect(saved == #"{"fontSize":"big","theme":"blue","window":{"width":[]}}"#)
    store[\.fontSize] = 20
    #expect(saved == #"{"fontSize":20,"theme":"blue","window":{"width":[]}}"#)
    #expect(store.error?.description.contains("fontSize") == false)
    store.resetAll()
    #expect((saved, store.error) == ("{}", nil))
  }

  @Test func aBrokenFileKeepsTheLastValues() {
    edit(#"{"fontSize": 20}"#)
    edit("[")
    store[\.theme] = "dark"
    #expect((store[\.fontSize], store.status, saved) == (20, .unreadable, "["))
  }

  @Test func onlyObserversOfTheChangedKeyAreTold() async {
    let told = Recorder<String>()
    func track() {
      withObservationTracking {
        _ = store[\.fontSize]
      } onChange: {
        told.add("size")
      }
      withObservationTracking {
        _ = store[\.theme]
      } onChange: {
        told.add("theme")
      }
    }
    let token = store.observe(\.fontSize) { told.add("callback \($0)") }
    var sizes = store.values(of: \.fontSize).makeAsyncIterator()
    var changes = store.changes.makeAsyncIterator()
    #expect(await sizes.next() == 13)
    #expect(told.take() == ["callback 13"])

    track()
    store[\.theme] = "dark"
    #expect(told.take() == ["theme"])
    #expect(await changes.next()?.keys == ["theme"])
    _ = saved
    edit(#"{"theme": "dark", "fontSize": 20}"#)
    #expect(told.take().sorted() == ["callback 20", "size"])
    #expect(await sizes.next() == 20)

    store[\.nickname] = "me"
    let change = await changes.next()
    #expect(change?.keys == ["fontSize", "nickname"])
    #expect((change?.contains(\.fontSize), change?.contains(\.theme)) == (true, false))
    token.cancel()
  }

  @Test func anEditingBindingHearsOnlyOfItsKey() {
    let theme = store.binding(\.theme).editing()
    let told = Recorder<String>()
    withObservationTracking {
      _ = theme.wrappedValue
    } onChange: {
      told.add(theme.wrappedValue)
    }
    store[\.fontSize] = 20
    store[\.theme] = "dark"
    #expect(told.all == ["dark"])
  }

  private struct Library: Preferences {
    var recent: [String] = []
  }

  @Test func twoTypesShareTheFileAndAnOldSubscriptDoesNotTrap() {
    let library = PreferenceStore<Library>(in: files.container)
    store[\.fontSize] = 20
    library[\.recent] = ["a"]
    #expect(library[\.recent[0]] == "a")
    #expect(
      saved?.contains(#""fontSize":20"#) == true && saved?.contains(#""recent":["a"]"#) == true)
    library.resetAll()
    #expect(saved == #"{"fontSize":20}"#)
  }

  @Test func oneLineSwapsTheStoreAndAWrapperCanNameItsOwn() {
    struct Swapped: Preferences {
      var size: Int = 0
    }
    let stores = ["a", "b", "c"].map { PreferenceStore<Swapped>($0, in: files.container) }
    for (number, store) in stores.enumerated() { store[\.size] = number }
    @Preference(\Swapped.size) var size
    @Preference(\.size, store: stores[2]) var own
    InjectedValues.global.use(stores[0])
    #expect((size, own) == (0, 2))
    InjectedValues.global.use(stores[1])
    $size.wrappedValue += 10
    #expect((size, own, stores[1][\.size]) == (11, 2, 11))
    InjectedValues.global[object: PreferenceStore<Swapped>.self] = nil
  }

  @Test func aWrapperThatHasBeenReadStillFollowsTheScope() {
    let other = PreferenceStore<Settings>("other.json", in: files.container)
    other[\.fontSize] = 20
    let size = InjectedValues.with({ $0.use(store) }, operation: { Preference(\Settings.fontSize) })
    #expect(size.wrappedValue == 13)
    #expect(InjectedValues.with({ $0.use(other) }, operation: { size.wrappedValue }) == 20)
    #expect(size.wrappedValue == 13)
  }

  @Test func aValueThatOnlyLooksEqualIsReadBack() {
    @Preference(\.theme, store: store) var theme
    theme = "\u{E9}"
    theme = "e\u{301}"
    #expect(theme.utf8.count == 3)
  }

  @Test func twoProcessesChangingDifferentKeysBothWin() async throws {
    let sandbox = try Sandbox()
    let store = PreferenceStore<Settings>(in: try sandbox.container())
    let other = try sandbox.probe()
    _ = try await other.ask("value")
    try other.send("count-in-preferences 50")
    for _ in 0..<50 {
      store[\.window.width] += 1
      try await store.save()
    }
    #expect(try await other.finish().output == "ok\n")
    try await eventually { store[\.fontSize] == 63 }
    #expect((store[\.window.width], sandbox.names()) == (850, ["preferences.json"]))
  }
}
