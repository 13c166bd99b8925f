import Docwatch

/// The open note, which is the folder's first until the user picks another.
///
/// It holds a handle and not a name, because a handle follows its file through renames.
struct Selection: UpdatingProperty, Sendable {
  let folder: DocumentFolder<String>
  @Retained private(set) var note: DocumentHandle<String>? = nil
  /// Why the note that was last asked for is not open.
  @Retained private(set) var problem: String? = nil

  init(in folder: DocumentFolder<String>) {
    self.folder = folder
  }

  func update() {
    if note == nil, problem == nil, let first = folder.paths.first { open(first) }
  }

  func open(_ path: String) {
    do {
      note = try folder.open(path)
      problem = nil
    } catch {
      problem = "\(error)"
    }
  }

  func create(_ path: String, text: String) async {
    do {
      note = try await folder.create(path, value: text)
      problem = nil
    } catch {
      problem = "\(error)"
    }
  }
}
