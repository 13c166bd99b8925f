import DocwatchHistory
import DocwatchSystem

/// For a program that must not read or change anything outside the folder, whatever it is asked for.
extension Workspace {
  /// Throws unless history has it, at a path in the folder.
  package func version(inFolder number: Int) throws -> DocumentVersion {
    guard let version = try store.read({ try $0.version(number) }),
      version.bytePath.isWithin(prefix)
    else {
      throw DocwatchError(
        .notFound, cannot: "find version \(number) in", folder,
        "history does not have it, or no longer")
    }
    return version
  }

  /// Throws unless it is still open, and all of it lies in the folder.
  package func dispute(inFolder id: String) throws -> Dispute {
    guard let dispute = try disputes().first(where: { $0.id == id }) else {
      throw DocwatchError(.notFound, cannot: "find that conflict in", folder, "it has been settled")
    }
    try requireInside(dispute.document)
    if case .overwrite(let version, _) = dispute { try requireInside(version) }
    return dispute
  }

  /// Where a version's file is now, or was last.
  package func currentPath(of version: DocumentVersion) throws -> BytePath {
    let path = try store.read { try $0.currentPath(of: version) }
    return record.root.appending(path.isWithin(prefix) ? path : version.bytePath)
  }

  /// Throws if a link leads from the path out of the folder.
  package func requireInside(_ path: BytePath) throws {
    guard try path.followingLinks().canonical().isWithin(folder) else {
      throw refusal(ofOutside: path)
    }
  }

  /// The same for a version. Of a link, history has the content of its target.
  package func requireInside(_ version: DocumentVersion) throws {
    let path = record.root.appending(version.bytePath)
    guard path.isWithin(folder),
      version.link.map({ path.parent.appending($0).canonical().isWithin(folder) }) ?? true
    else { throw refusal(ofOutside: path) }
  }

  /// The same for all that an undo would change.
  package func requireInside(_ plan: UndoPlan) throws {
    for step in plan.steps {
      switch step.action {
      case .revert: try requireInside(step.path)
      case .move(let place, _), .moveFolder(let place):
        for path in [step.path, place] { try requireInside(path.parent) }
      case .remove, .removeLink, .restore: try requireInside(step.path.parent)
      case .leave: break
      }
    }
  }

  private func refusal(ofOutside path: BytePath) -> DocwatchError {
    DocwatchError(
      .invalidPath, cannot: "use", shown(path), "it lies outside \(folder), or a link leads there")
  }
}
