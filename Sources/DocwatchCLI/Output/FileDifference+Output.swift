import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace

extension FileDifference {
  /// As `log` names it.
  var event: String {
    before == nil ? "created" : after == nil ? "deleted" : isRename ? "renamed" : "modified"
  }

  /// Whether history has all that a diff needs.
  var isStored: Bool { [before, after].allSatisfy { $0?.hasContent ?? true } }

  /// Such as `a -> b`.
  func name(in workspace: Workspace) -> String {
    [isRename ? before?.bytePath : nil, path].compactMap { $0.map(workspace.shown)?.description }
      .joined(separator: " -> ")
  }

  func json(in workspace: Workspace) -> JSONLine {
    JSONLine { line in
      line.add("event", event)
      line.add("path", bytes: workspace.shown(path).bytes)
      line.add("from", bytes: (isRename ? before : nil).map { workspace.shown($0.bytePath).bytes })
      line.add("old", before?.id)
      line.add("new", after?.id)
    }
  }

  /// As part of a patch. Nil if history lacks a content.
  func diff(in workspace: Workspace, byWords: Bool) throws -> UnifiedDiff? {
    guard isStored else { return nil }
    let pair = try workspace.contents(of: self)
    let modes = [before, after].map { ($0?.rights?.permissions ?? 0) & 0o100 != 0 }
    return UnifiedDiff(
      old: pair.old.content, new: pair.new.content,
      oldName: workspace.shown(before?.bytePath ?? path),
      newName: pair.name, byWords: byWords, isOneOfMany: true, isExecutable: (modes[0], modes[1]))
  }
}
