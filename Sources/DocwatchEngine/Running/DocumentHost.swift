import DocwatchFormats
import DocwatchHistory
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import FoundationEssentials

/// The world that documents live in: real files and the kernel, or a simulation of them.
package protocol DocumentBackend: Sendable {
  var scheduler: any Scheduler { get }
  /// Nil where there can be none.
  var history: ContainerHistory? { get }
  /// `permissions` are those of a new file; nil leaves them to the umask.
  func storage(for path: BytePath, permissions: UInt32?) -> any Storage
  func syntax(of path: BytePath) -> FileSyntax
  /// The one spelling of a folder's path.
  func canonical(_ folder: BytePath) -> BytePath
  /// For operations that go past the open documents.
  var files: any FileStore { get }

  /// Starts to send hints to `document`, without keeping it alive. With `withSidecars`, it also
  /// hears of conflict copies.
  func watch(_ path: BytePath, for document: any OpenDocument, withSidecars: Bool) -> DocumentWatch

  /// Calls back once the hints for every change so far have been sent.
  func catchUp(then completion: @escaping @Sendable () -> Void)
}

extension DocumentBackend {
  package var history: ContainerHistory? { nil }
  package func canonical(_ folder: BytePath) -> BytePath { folder }
  package func syntax(of path: BytePath) -> FileSyntax { FileSyntax(fileName: path.text) }
}

/// A world that has folders as well, as a container needs.
package protocol ContainerBackend: DocumentBackend {
  func watchFolder(_ folder: BytePath, matching globs: [Glob], handler: @escaping FolderHandler)
    throws -> any FolderWatch

  func isFolder(_ path: BytePath) -> Bool

  /// These are durable, and return false if something is already there. `source` may be a folder.
  func create(_ path: BytePath, with content: Data) throws -> Bool
  func move(_ source: BytePath, to destination: BytePath) throws -> Bool
}

/// A running watch, and what lay beside the document when it began.
package struct DocumentWatch: Sendable {
  package var leftovers: Set<BytePath>
  package var conflicts: Set<BytePath>
  package var stop: @Sendable () -> Void

  package init(
    leftovers: Set<BytePath>, conflicts: Set<BytePath>, stop: @escaping @Sendable () -> Void
  ) {
    self.leftovers = leftovers
    self.conflicts = conflicts
    self.stop = stop
  }
}

/// What the documents of one container share.
package final class DocumentHost: Sendable {
  package let options: ContainerOptions
  package let backend: any DocumentBackend
  package let scheduler: any Scheduler
  /// What each conflict copy held when the app last read it.
  package let shownCopies: Guarded<[BytePath: Fingerprint]> = Guarded([:])
  /// How the conflict copies that these documents have made came about. It needs no history.
  package let conflictAncestries: Guarded<[BytePath: ConflictAncestry]> = Guarded([:])
  let writer: DebouncedWriter
  let unfinished: UnfinishedDocuments

  package init(
    backend: any DocumentBackend, options: ContainerOptions, unfinished: UnfinishedDocuments
  ) {
    self.backend = backend
    self.options = options
    self.unfinished = unfinished
    scheduler = backend.scheduler
    writer = DebouncedWriter(scheduler: scheduler, options: options)
  }

  /// Also forgets the copies that have gone, as people settle conflicts by deleting them too.
  func remember(_ copy: BytePath, _ ancestry: ConflictAncestry) {
    let storage = backend.storage(for: copy, permissions: nil)
    let gone = conflictAncestries.withLock { $0.keys }.filter { !storage.conflictExists($0) }
    conflictAncestries.withLock { ancestries in
      for copy in gone { ancestries[copy] = nil }
      ancestries[copy] = ancestry
    }
  }

  /// For a folder that has been renamed with its conflict copies in it.
  package func moveConflicts(within folder: BytePath, to destination: BytePath) {
    conflictAncestries.withLock { ancestries in
      for copy in ancestries.keys {
        guard let inner = copy.relative(to: folder) else { continue }
        ancestries[destination.appending(inner)] = ancestries.removeValue(forKey: copy)
      }
    }
  }

  @Sendable package func warn(_ warning: DocwatchError) {
    options.warn(warning, on: scheduler)
  }
}

extension ContainerOptions {
  func warn(_ warning: DocwatchError, on scheduler: any Scheduler) {
    guard let onWarning else { return }
    scheduler.inBackground { onWarning(warning) }
  }
}
