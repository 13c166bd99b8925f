import DocwatchEngine
import DocwatchFormats
import DocwatchSystem
import FoundationEssentials
import Observation

/// The documents of a container that match a pattern, as for a notes app's sidebar.
///
/// It is a sequence of paths, sorted, that follows creations, renames and deletions and is tracked
/// by Observation. Conflict copies and editors' litter are left out. No file is read until it is
/// opened.
public final class DocumentFolder<Value: Equatable & Sendable>: Observable, Sendable {
  private let container: DocumentContainer
  private let defaultValue: Value
  private let codec: Codec<Value>
  private let listing: FolderListing
  private let watch: any FolderWatch

  init(
    _ pattern: String, in container: DocumentContainer, default value: Value, codec: Codec<Value>
  )
    throws(DocwatchError)
  {
    self.container = container
    self.codec = codec
    defaultValue = value
    do {
      listing = try FolderListing(pattern, in: container)
      watch = try container.backend.watchFolder(
        container.root, matching: listing.globs, handler: listing.apply)
    } catch {
      throw DocwatchError(cannot: "list", BytePath(pattern), error)
    }
  }

  /// The paths within the container.
  public var paths: [String] { listing.paths }

  /// The ``paths`` with each file's size and time. Reading it is tracked by Observation, which also hears
  /// when a file is written.
  public var entries: [WatchedFile] { listing.entries }

  /// Each creation, write, rename and deletion from now on, the app's own included, once ``entries`` shows
  /// it. For a reader that is far behind, a file's changes become one.
  public var changes: AsyncStream<FileChange> {
    let backlog = listing.follow()
    return AsyncStream {
      defer { extendLifetime(self) }
      return await backlog.next()
    }
  }

  /// How many documents there are.
  public var count: Int { paths.count }

  /// Whether there are none.
  public var isEmpty: Bool { paths.isEmpty }

  /// Where an open document is now, spelled as in ``paths``; nil if it is not of this container.
  public func path(of document: DocumentHandle<Value>) -> String? {
    BytePath(document.path).relative(to: container.root)?.text
  }

  /// Opens one of the documents. It follows its file through other programs' renames within the folder,
  /// unsaved edits included, unless it has also been opened by name since it was last released.
  public func open(_ path: String) throws -> DocumentHandle<Value> {
    try handle(path).unlessInaccessible()
  }

  /// Creates a file, which must not exist yet, and opens it. Without `value` it holds the default.
  @discardableResult
  public func create(_ path: String, value: Value? = nil) async throws -> DocumentHandle<Value> {
    let (location, backend) = (try location(of: path, toDo: "create"), container.backend)
    do {
      try await backend.scheduler.run { [codec, defaultValue] in
        let content = try codec.encode(value ?? defaultValue, over: nil, for: location)
        guard try backend.create(location, with: content) else { throw Refusal.nameIsTaken }
      }
    } catch {
      throw DocwatchError(cannot: "create", BytePath(path), error)
    }
    await barrier()
    return try open(path)
  }

  /// Renames a file or a subfolder, and never over another. Every document that is open there moves along
  /// with its unsaved edits, whichever handle, wrapper or container has it.
  ///
  /// - Throws: `DocwatchError` with the code `invalidPath` if a document would no longer match the pattern.
  public func rename(_ path: String, to newPath: String) async throws {
    do {
      let old = try DocumentContainer.normalized(BytePath(path).withoutFinalSlashes)
      let new = try DocumentContainer.normalized(BytePath(newPath).withoutFinalSlashes)
      await barrier()
      let isFolder = container.backend.isFolder(container.root.appending(old))
      guard isFolder || listing.includes(old) else {
        throw Refusal(.invalidPath, "it is neither a subfolder nor a document of this folder")
      }
      let rename = Rename(from: old, to: new, in: container)
      let files = isFolder ? listing.paths(within: old) : [old]
      guard !isFolder || [old, new].allSatisfy(listing.reaches),
        files.allSatisfy({ listing.includes(rename.newPath(of: $0)) })
      else { throw Self.nameRefusal }
      try await rename.perform(moving: files)
    } catch {
      throw DocwatchError(cannot: "rename \(BytePath(path)) to", BytePath(newPath), error)
    }
    await barrier()
  }

  /// Deletes a file. Returns its last value, unsaved edits included, so that the app can offer to
  /// undo this with ``create(_:value:)``; nil if the file could not be read.
  ///
  /// - Throws: `DocwatchError` with the code `busy`, and leaves the file, if a program goes on
  ///   writing to it.
  @discardableResult
  public func delete(_ path: String) async throws -> Value? {
    let document = try handle(path)
    let location = try location(of: path, toDo: "delete")
    if document.memory.isDirty {
      // The save would take the file from under its writer, and the removal then find none.
      _ = try await container.host.withFiles { try $0.readFinished(location, toDo: "remove") }
    }
    try await document.save()
    let shown = document.memory.readFailure == nil ? document.memory.untrackedValue : nil
    let removed = try await container.host.withFiles {
      try $0.editor.remove($0.place(location), undo: .ifRecorded)
    }
    await barrier()
    switch removed {
    case .nothing: return shown
    case .unreadFile: return nil
    // Another program may have written since the document last read the file.
    case .file(let content): return try? codec.decode(content, from: location)
    }
  }

  /// Returns once every change made to the folder before the call shows in ``paths``.
  public func barrier() async {
    await withCheckedContinuation { continuation in watch.catchUp { continuation.resume() } }
  }

  private func handle(_ path: String) throws -> DocumentHandle<Value> {
    _ = try location(of: path, toDo: "open")
    let (root, key) = (container.root, container.key(""))
    let tracker = RenameTracker(
      locate: { [watch, listing] file in
        watch.locate(file).flatMap { listing.includes($0) ? root.appending($0) : nil }
      },
      didMove: { document, location in
        guard let path = location.relative(to: root) else { return }
        DocumentRegistry.shared.move(document, to: key.appending(path))
      })
    return try container.handle(path, initial: defaultValue, codec: codec, tracker: tracker)
  }

  private static var nameRefusal: Refusal {
    Refusal(.invalidPath, "a document of this folder cannot have that name")
  }

  private func location(of path: String, toDo action: String) throws(DocwatchError) -> BytePath {
    do {
      let relative = try DocumentContainer.normalized(BytePath(path))
      guard listing.includes(relative) else { throw Self.nameRefusal }
      return container.root.appending(relative)
    } catch {
      throw DocwatchError(cannot: action, BytePath(path), error)
    }
  }
}

extension BytePath {
  fileprivate var withoutFinalSlashes: BytePath {
    BytePath(bytes.reversed().drop { $0 == UInt8(ascii: "/") }.reversed())
  }
}

extension DocumentFolder: Sequence {
  /// Goes through the paths that there are now.
  public func makeIterator() -> IndexingIterator<[String]> { paths.makeIterator() }
}

extension DocumentContainer {
  /// The documents whose paths match `pattern`, such as `*.md`, `notes/**/*.md` or `*.{md,txt}`.
  public func folder<Value>(
    _ pattern: String, default defaultValue: Value, format: some DocumentFormat<Value>,
    onConflict: ConflictPolicy<Value> = .keepBoth
  ) throws -> DocumentFolder<Value> {
    let codec = Codec(format: format, default: defaultValue, onConflict: onConflict)
    return try DocumentFolder(pattern, in: self, default: defaultValue, codec: codec)
  }

  /// The text files whose paths match `pattern`.
  public func folder(_ pattern: String, default defaultValue: String = "") throws -> DocumentFolder<
    String
  > {
    try folder(pattern, default: defaultValue, format: .text)
  }

  /// The files whose paths match `pattern`, as bytes.
  public func folder(_ pattern: String, default defaultValue: Data) throws -> DocumentFolder<Data> {
    try folder(pattern, default: defaultValue, format: .data)
  }

  /// The JSON files whose paths match `pattern`.
  public func folder<Value: Codable>(_ pattern: String, default defaultValue: Value) throws
    -> DocumentFolder<Value>
  {
    try folder(pattern, default: defaultValue, format: JSONFormat())
  }
}
