import Docwatch
import DocwatchTesting
import Observation
import Testing

/// Every place in which a wrapper can be declared.
struct PlacementTests {
  private struct InStruct: Sendable {
    @Document("a") var text
    @Preference(\Settings.fontSize) var size
    func edit() { (text, size) = (text + "s", size + 1) }
  }

  private final class InClass {
    @Document("a") var text
    @Preference(\Settings.fontSize) var size
  }

  /// A wrapper is a `var`, which a `Sendable` class cannot have. It can hold one in a `let`.
  private final class InSendableClass: Sendable {
    let text: Document<String> = Document("a")
    let size: Preference<Int> = Preference(\Settings.fontSize)
  }

  private actor InActor {
    @Document("a") var text
    @Preference(\Settings.fontSize) var size
    func edit() { (text, size) = (text + "a", size + 1) }
  }

  @MainActor private final class OnMainActor {
    @Document("a") var text
    @Preference(\Settings.fontSize) var size
  }

  /// The macro must leave wrappers alone. They are tracked all the same.
  @Observable fileprivate final class InObservable {
    @ObservationIgnored @Document("a") var text
    @ObservationIgnored @Preference(\Settings.fontSize) var size
  }

  /// Swift 6 allows no wrapper on a global or a static. Hold the wrapper itself.
  private enum Statics {
    static let text: Document<String> = Document("a")
    static let size: Preference<Int> = Preference(\Settings.fontSize)
  }

  @MainActor @Test func allShareOneState() async {
    let files = InMemoryFiles()
    await InjectedValues.with {
      $0 = files.environment
    } operation: {
      @Document("a") var local
      @Preference(\Settings.fontSize) var localSize
      let (observable, plain, sendable, main) = (
        InObservable(), InClass(), InSendableClass(), OnMainActor()
      )
      await confirmation { changed in
        withObservationTracking {
          _ = observable.text
        } onChange: {
          changed()
        }
        InStruct().edit()
      }
      await InActor().edit()
      plain.text += "c"
      sendable.text.wrappedValue += "S"
      main.text += "m"
      observable.text += "o"
      Statics.text.wrappedValue += "g"
      #expect(local == "sacSmog")
      let sizes = [plain.size, sendable.size.wrappedValue, main.size, observable.size]
      #expect(sizes + [Statics.size.wrappedValue, localSize] == Array(repeating: 15, count: 6))
    }
  }
}
