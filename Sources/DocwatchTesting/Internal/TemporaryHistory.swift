import Docwatch
import FoundationEssentials

/// The history of files in memory. It is the real one, so that tests meet its real rules, in a state folder
/// that goes when the process ends.
enum TemporaryHistory {
  private static let stateFolder: BytePath = {
    let folder = BytePath(FileManager.default.temporaryDirectory.path)
      .appending("docwatch-testing-\(UUID())")
    // Work for the exit runs in the order in which it was asked for, and the last saves come first.
    _ = UnfinishedDocuments.process
    HistoryJournal.afterLastRecord { try? folder.removeTree() }
    return folder
  }()

  /// Nil unless the options ask for history. `documents` gives those that are open.
  static func make(
    of root: BytePath, options: ContainerOptions,
    documents: @escaping @Sendable () -> [any OpenDocument]
  ) -> ContainerHistory? {
    guard options.history.isOn == true, let loop = try? EventLoop.shared() else { return nil }
    return ContainerHistory(
      root: root, app: "test", isAppContainer: false, stateFolder: stateFolder, options: options,
      loop: loop
    ) { flags in
      for document in documents() { document.noteOverwritten(flags[document.path] ?? []) }
    }
  }
}
