import DocwatchHistory
import DocwatchService
import DocwatchSync
import DocwatchSystem
import FoundationEssentials

/// A file's state in history's database.
extension FileState {
  static func load(_ path: BytePath, from transaction: HistoryTransaction) throws -> FileState? {
    try transaction.syncState(of: path).flatMap(FileState.init(stored:))
  }

  /// Nil for what is damaged, or in a later format.
  init?(stored: Data) {
    guard let state = try? JSONDecoder().decode(FileState.self, from: stored) else { return nil }
    self = state
  }

  func stored() throws -> HistoryTransaction.SyncState {
    HistoryTransaction.SyncState(bytes: try JSONEncoder().encode(self), pins: pins)
  }
}

extension FileState.PossibleLoss {
  /// Those of all files, that are still worth telling.
  static func problems(in store: HistoryStore) throws -> [SyncStatus.Problem] {
    try store.read { history in
      try history.syncStates(with: "possibleLosses").flatMap { path, stored in
        try (FileState(stored: stored)?.possibleLosses ?? []).filter {
          $0.isWaitOver && $0.isRecent(at: .now)
        }.map {
          try $0.problem(of: path, in: history)
        }
      }
    }
  }

  func problem(of file: BytePath, in history: HistoryTransaction) throws -> SyncStatus.Problem {
    SyncStatus.Problem(
      "Syncthing may have dropped an edit of \(file) that was made on \(try history.device(device)): it keeps only one of two conflict copies of the same second.",
      fix:
        "If you edited it there, check that the edit is in it. On Syncthing 2, a different pullerDelayS on each device makes this rare."
    )
  }
}
