import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace

extension DocumentVersion {
  func json(in workspace: Workspace) -> JSONLine {
    JSONLine { line in
      line.add("version", id)
      line.add("path", bytes: workspace.shown(bytePath).bytes)
      line.add("time", time.asTimestamp)
      line.add("size", size ?? 0)
      line.add("origin", origin.description)
      line.add("app", app)
      line.add("device", device?.id)
      line.add("device_name", device?.name)
      if isInferred { line.add("inferred", true) }
      line.add("event", event.rawValue)
      line.add(event == .moved ? "to" : "from", bytes: otherPath.map(workspace.shown)?.bytes)
      line.add("parent", parent)
      line.add("hash", hash?.description)
      line.add("stored", hasContent)
      line.add("overwritten", isOverwritten)
      if isTorn { line.add("torn", true) }
      line.add("link", bytes: link?.bytes)
    }
  }

  /// Such as `app (Notes)`, `sync (phone)` or `merge (with phone)`.
  var author: String {
    if origin == .merge, let device { return "merge (with \(device))" }
    return origin.description
      + ((device?.description ?? app.map { BytePath($0).description }).map { " (\($0))" } ?? "")
  }

  func warnIfTorn(in workspace: Workspace) {
    guard isTorn else { return }
    Terminal.errors.report(
      "Version \(id) of \(workspace.shown(bytePath)) is a database that was in use. It may be damaged, or lack its last changes."
    )
  }

  func row(in workspace: Workspace, idWidth: Int) -> StyledText {
    let terminal = Terminal.output
    let names = [event == .renamed ? otherPath : nil, bytePath, event == .moved ? otherPath : nil]
    let path = names.compactMap { $0.map(workspace.shown)?.description }.joined(separator: " -> ")
    let plain = [
      time.asLocalTime, (size?.asSize ?? "").padded(toRight: 10), event.rawValue.padded(to: 8),
      author.padded(to: 18), path,
    ]
    let columns: [StyledText?] = [
      terminal.paint(id.padded(toRight: idWidth), .yellow), "\(plain.joined(separator: "  "))",
      size != nil && !hasContent ? terminal.paint("[too large to keep]", .faint) : nil,
      link.map { terminal.paint("[link to \($0)]", .faint) },
      isTorn ? terminal.paint("[in use, may be torn]", .red) : nil,
      isInferred ? terminal.paint("[inferred]", .yellow) : nil,
      isOverwritten ? terminal.paint("[overwritten]", .red) : nil,
    ]
    return "\(StyledText(columns.compactMap { $0 }, separator: "  "))\n"
  }
}
